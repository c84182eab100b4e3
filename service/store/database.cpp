#include "service/store/database.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sqlite3.h>
#include <unistd.h>

#include "vision/error.h"

namespace ocelli {
namespace {

constexpr std::int64_t application_id = 0x4f63656c;  // "Ocel"
constexpr int busy_timeout_ms = 5000;

// Rows hold whole messages, so that a new field needs no new column. AUTOINCREMENT never reuses a number.
constexpr const char* schema = R"(
  CREATE TABLE cameras (id TEXT PRIMARY KEY, message BLOB NOT NULL, listed_as BLOB NOT NULL) STRICT;
  CREATE TABLE events (sequence INTEGER PRIMARY KEY AUTOINCREMENT, camera TEXT NOT NULL, type INTEGER NOT NULL,
                       time_us INTEGER NOT NULL, message BLOB NOT NULL) STRICT;
  CREATE INDEX events_by_camera ON events (camera, sequence);
)";

void check(sqlite3* connection, int result) {
  if (result == SQLITE_OK || result == SQLITE_ROW || result == SQLITE_DONE) return;
  const char* const file = sqlite3_db_filename(connection, "main");
  const bool damaged = result == SQLITE_CORRUPT || result == SQLITE_NOTADB;
  throw Error(
      damaged ? ErrorCode::failed_precondition : ErrorCode::unavailable,
      fmt::format("cannot use the database {}: {}", file != nullptr ? file : "", sqlite3_errmsg(connection)));
}

}  // namespace

Statement::Statement(sqlite3* connection, const std::string& sql)
    : connection_(connection), statement_(nullptr, &sqlite3_finalize) {
  sqlite3_stmt* statement = nullptr;
  check(connection, sqlite3_prepare_v2(connection, sql.c_str(), -1, &statement, nullptr));
  statement_.reset(statement);
}

Statement& Statement::bind(std::int64_t value) {
  check(connection_, sqlite3_bind_int64(statement_.get(), ++bound_, value));
  return *this;
}

// SQLite takes a null pointer for NULL, and an empty view may hold one.
Statement& Statement::bind(std::string_view text) {
  check(connection_, sqlite3_bind_text64(statement_.get(), ++bound_, text.empty() ? "" : text.data(),
                                         text.size(), SQLITE_TRANSIENT, SQLITE_UTF8));
  return *this;
}

Statement& Statement::bind(Bytes bytes) {
  check(connection_,
        sqlite3_bind_blob64(statement_.get(), ++bound_, bytes.data.empty() ? "" : bytes.data.data(),
                            bytes.data.size(), SQLITE_TRANSIENT));
  return *this;
}

bool Statement::step() {
  const int result = sqlite3_step(statement_.get());
  check(connection_, result);
  if (result == SQLITE_ROW) return true;
  sqlite3_reset(statement_.get());
  bound_ = 0;
  return false;
}

std::int64_t Statement::integer(int column) const {
  return sqlite3_column_int64(statement_.get(), column);
}

std::string Statement::bytes(int column) const {
  const auto* data = static_cast<const char*>(sqlite3_column_blob(statement_.get(), column));
  return data == nullptr ? std::string() : std::string(data, sqlite3_column_bytes(statement_.get(), column));
}

Database::Database(const std::filesystem::path& path) : connection_(nullptr, &sqlite3_close) {
  // It holds passwords, and SQLite gives its journals the permissions of this file. An existing file is never
  // opened here: closing it would release the locks of this process's other connections.
  if (const int file = open(path.c_str(), O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, 0600); file >= 0)
    close(file);
  sqlite3* connection = nullptr;
  const int opened = sqlite3_open_v2(path.c_str(), &connection, SQLITE_OPEN_READWRITE, nullptr);
  connection_.reset(connection);
  if (opened != SQLITE_OK) {
    throw Error(ErrorCode::unavailable,
                fmt::format("cannot open the database {}: {}", path.string(), sqlite3_errstr(opened)));
  }
  sqlite3_busy_timeout(connection, busy_timeout_ms);

  const bool fresh = integer("SELECT count(*) FROM sqlite_schema") == 0;
  if (!fresh && integer("PRAGMA application_id") != application_id) {
    throw Error(ErrorCode::failed_precondition, path.string() + " is another program's database");
  }
  if (const auto version = integer("PRAGMA user_version"); version > schema_version) {
    throw Error(
        ErrorCode::failed_precondition,
        fmt::format("{} was written by a newer Ocelli: its schema is version {}, and this one reads {}",
                    path.string(), version, schema_version));
  }
  execute("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL");
  if (!fresh) return;
  transaction([&] {
    execute(fmt::format("{} PRAGMA application_id = {}; PRAGMA user_version = {}", schema, application_id,
                        schema_version));
  });
}

std::int64_t Database::integer(const std::string& sql) {
  auto statement = prepare(sql);
  return statement.step() ? statement.integer(0) : 0;
}

void Database::transaction(const std::function<void()>& work) {
  execute("BEGIN IMMEDIATE");
  try {
    work();
    execute("COMMIT");
  } catch (...) {
    // After some failures SQLite has rolled back already, and this one fails harmlessly.
    sqlite3_exec(connection_.get(), "ROLLBACK", nullptr, nullptr, nullptr);
    throw;
  }
}

void Database::execute(const std::string& sql) {
  check(connection_.get(), sqlite3_exec(connection_.get(), sql.c_str(), nullptr, nullptr, nullptr));
}

}  // namespace ocelli
