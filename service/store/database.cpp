#include "service/store/database.h"

#include <fmt/core.h>
#include <sqlite3.h>

#include "service/store/draft_file.h"
#include "service/store/schema.h"
#include "vision/error.h"

namespace ocelli {
namespace {

constexpr std::int64_t application_id = 0x4f63656c;  // "Ocel"
constexpr int busy_timeout_ms = 5000;
constexpr int write_ahead_log_bytes = 4 << 20;  // what SQLite lets gather between two checkpoints

std::string file_of(sqlite3* connection) {
  const char* const file = sqlite3_db_filename(connection, "main");
  return file != nullptr ? file : "";
}

Error damaged(const std::string& file, std::string_view finding) {
  return {ErrorCode::failed_precondition,
          fmt::format("the database {} is damaged ({}); restore a backup, or move the state folder away to "
                      "start afresh",
                      file, finding)};
}

void check(sqlite3* connection, int result) {
  if (result == SQLITE_OK || result == SQLITE_ROW || result == SQLITE_DONE) return;
  std::string cause = sqlite3_errmsg(connection);
  if (result == SQLITE_CORRUPT || result == SQLITE_NOTADB) throw damaged(file_of(connection), cause);
  if (const int number = sqlite3_system_errno(connection); result == SQLITE_IOERR && number != 0) {
    cause += ": " + std::generic_category().message(number);
  }
  if (result == SQLITE_READONLY) cause = "it was read-only at the start; make it writable, and restart";
  throw Error(ErrorCode::unavailable,
              fmt::format("cannot use the database {}: {}", file_of(connection), cause));
}

std::int64_t bytes_of(const std::string& file) {
  std::error_code missing;
  const auto bytes = std::filesystem::file_size(file, missing);
  return missing ? 0 : static_cast<std::int64_t>(bytes);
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
  if (result != SQLITE_ROW) reset();
  return result == SQLITE_ROW;
}

Statement& Statement::reset() {
  sqlite3_reset(statement_.get());
  bound_ = 0;
  return *this;
}

std::int64_t Statement::integer(int column) const {
  return sqlite3_column_int64(statement_.get(), column);
}

std::string Statement::bytes(int column) const {
  const auto* data = static_cast<const char*>(sqlite3_column_blob(statement_.get(), column));
  return data == nullptr ? std::string() : std::string(data, sqlite3_column_bytes(statement_.get(), column));
}

Database::Database(const std::filesystem::path& path, Access access) : access_(access) {
  if (std::error_code error; access == Access::read_write && !exists(path, error)) create(path);
  // SQLite would take an empty file for a new database, and delete the log beside it.
  if (std::error_code error; file_size(path, error) == 0) throw damaged(path, "the file is empty");
  connect(path, access);
  // Closing would otherwise fold the log into a file that is being refused.
  sqlite3_db_config(connection_.get(), SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, nullptr);
  identify(path);
  if (sqlite3_db_readonly(connection_.get(), "main") == 1) return;
  sqlite3_db_config(connection_.get(), SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 0, nullptr);
  // The log and its index stay after a stop, since a full or read-only disk could not create them again.
  int keep = 1;
  sqlite3_file_control(connection_.get(), "main", SQLITE_FCNTL_PERSIST_WAL, &keep);
  execute(fmt::format("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA journal_size_limit = {}",
                      write_ahead_log_bytes));
}

// The file appears whole or not at all, so one without tables is always a damaged one.
void Database::create(const std::filesystem::path& path) {
  if (const auto log = path.string() + "-wal"; bytes_of(log) > 0) {
    throw damaged(path, fmt::format("the file is missing, but {} holds changes to it", log));
  }
  DraftFile draft(path);
  {
    Database fresh;
    fresh.connect(draft.path(), Access::read_write);
    fresh.execute("PRAGMA auto_vacuum = INCREMENTAL; PRAGMA journal_mode = MEMORY");
    fresh.transaction([&] {
      fresh.execute(fmt::format("PRAGMA application_id = {}", application_id));
      migrate(fresh);
    });
  }
  draft.publish();
}

void Database::connect(const std::filesystem::path& path, Access access) {
  // To count its memory, SQLite takes one lock in every allocation of every connection, and readers would
  // hold up the writer there.
  [[maybe_unused]] static const int once = sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
  sqlite3* connection = nullptr;
  // A relative name that starts with "file:" would be read as a URI.
  const int opened =
      sqlite3_open_v2(absolute(path).c_str(), &connection,
                      access == Access::read_only ? SQLITE_OPEN_READONLY : SQLITE_OPEN_READWRITE, nullptr);
  connection_ = {connection, &sqlite3_close};
  if (opened != SQLITE_OK) {
    throw Error(ErrorCode::unavailable,
                fmt::format("cannot open the database {}: {}", path.string(),
                            std::generic_category().message(sqlite3_system_errno(connection))));
  }
  sqlite3_busy_timeout(connection, busy_timeout_ms);
}

void Database::identify(const std::filesystem::path& path) {
  if (integer("SELECT count(*) FROM sqlite_schema") == 0) throw damaged(path, "it has no tables");
  if (integer("PRAGMA application_id") != application_id) {
    throw Error(ErrorCode::failed_precondition, path.string() + " is another program's database");
  }
  if (version() > schema_version) {
    throw Error(
        ErrorCode::failed_precondition,
        fmt::format("{} was written by a newer Ocelli: its schema is version {}, and this one reads {}",
                    path.string(), version(), schema_version));
  }
}

int Database::version() {
  return static_cast<int>(integer("PRAGMA user_version"));
}

void Database::verify(const std::string& table) {
  auto findings = prepare(table.empty() ? "PRAGMA quick_check(1)" : "PRAGMA quick_check('" + table + "')");
  findings.step();
  if (const auto finding = findings.bytes(0); finding != "ok") {
    throw damaged(file_of(connection_.get()), finding.substr(finding.rfind('\n') + 1));
  }
}

std::int64_t Database::integer(const std::string& sql) {
  auto statement = prepare(sql);
  return statement.step() ? statement.integer(0) : 0;
}

void Database::transaction(const std::function<void()>& work) {
  execute(access_ == Access::read_only ? "BEGIN" : "BEGIN IMMEDIATE");
  try {
    work();
    execute("COMMIT");
  } catch (...) {
    // After some failures SQLite has rolled back already, and this one fails harmlessly.
    sqlite3_exec(connection_.get(), "ROLLBACK", nullptr, nullptr, nullptr);
    throw;
  }
}

void Database::restart_log(std::chrono::milliseconds patience) {
  sqlite3_busy_timeout(connection_.get(), static_cast<int>(patience.count()));
  sqlite3_wal_checkpoint_v2(connection_.get(), nullptr, SQLITE_CHECKPOINT_RESTART, nullptr, nullptr);
  sqlite3_busy_timeout(connection_.get(), busy_timeout_ms);
}

void Database::execute(const std::string& sql) {
  check(connection_.get(), sqlite3_exec(connection_.get(), sql.c_str(), nullptr, nullptr, nullptr));
}

std::int64_t log_bytes(const std::filesystem::path& path) {
  return bytes_of(path.string() + "-wal");
}

std::int64_t database_bytes(const std::filesystem::path& path) {
  return bytes_of(path) + log_bytes(path);
}

}  // namespace ocelli
