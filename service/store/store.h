#pragma once

#include <list>
#include <mutex>

#include "service/store/database.h"
#include "vision/time.h"

namespace ocelli {

// The service's way to its database. Every write goes through one connection, since SQLite up to 3.51.2 can
// lose a commit when one connection restarts the write-ahead log while another checkpoints it. Every read has
// a connection to itself, so it waits for no write and no other read. Any thread may call it.
class Store {
 public:
  using Work = std::function<void(Database&)>;

  // Creates the file if it is missing.
  explicit Store(const std::filesystem::path& path) : path_(path), writer_(path) {}

  // One transaction, on disk when this returns. The first that succeeds migrates the tables.
  void write(const Work& work);
  // `work` sees one state of the database. Its tables are those of an earlier version for as long as the disk
  // refuses to be written, so that the service starts there all the same.
  void read(const Work& work);

  const std::filesystem::path& path() const { return path_; }

 private:
  const std::filesystem::path path_;

  std::mutex write_mutex_;  // guards the next two, and is never held together with `idle_mutex_`
  Database writer_;
  Instant restart_due_;

  std::mutex idle_mutex_;
  std::list<Database> idle_;  // closed before the writer, which as the last folds the log into the file
};

}  // namespace ocelli
