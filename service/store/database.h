#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

struct sqlite3;
struct sqlite3_stmt;

namespace ocelli {

struct Bytes {
  std::string_view data;
};

// One prepared statement, on its connection's thread. Values bind to its parameters in order.
class Statement {
 public:
  Statement(sqlite3* connection, const std::string& sql);

  Statement& bind(std::int64_t value);
  Statement& bind(std::string_view text);
  Statement& bind(Bytes bytes);

  // Whether there is a row. After the last, the statement may be bound and run again.
  bool step();
  // So that it may be bound and run again before its last row.
  Statement& reset();
  std::int64_t integer(int column) const;
  std::string bytes(int column) const;

 private:
  sqlite3* connection_;
  std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> statement_;
  int bound_ = 0;
};

// A connection to the service's SQLite file, for one thread at a time. A committed write survives a crash and
// a power cut. Failures are Errors that name the file.
class Database {
 public:
  enum class Access { read_write, read_only };

  // To write, creates the file and its tables if need be. A file that is another program's or a newer
  // version's, or whose header is damaged, is refused untouched.
  explicit Database(const std::filesystem::path& path, Access access = Access::read_write);

  Statement prepare(const std::string& sql) { return {connection_.get(), sql}; }
  void execute(const std::string& sql);
  // The first column of the first row, or 0.
  std::int64_t integer(const std::string& sql);
  // Of its tables.
  int version();
  // Commits all that `work` does, or nothing if it throws. It reads one state of the database throughout.
  void transaction(const std::function<void()>& work);
  // Reads every page, or those of one table, and throws if one is damaged.
  void verify(const std::string& table = {});
  // Lets the write-ahead log start again from its beginning, unless a reader stays in it for too long.
  void restart_log(std::chrono::milliseconds patience);

 private:
  Database() = default;
  static void create(const std::filesystem::path& path);
  void connect(const std::filesystem::path& path, Access access);
  void identify(const std::filesystem::path& path);

  Access access_ = Access::read_write;
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> connection_{nullptr, nullptr};
};

// Of the write-ahead log of the database at `path`, and of the two together.
std::int64_t log_bytes(const std::filesystem::path& path);
std::int64_t database_bytes(const std::filesystem::path& path);

}  // namespace ocelli
