#pragma once

#include <atomic>
#include <deque>
#include <mutex>
#include <string_view>
#include <vector>

#include "pipeline/scene/search/sightings.h"
#include "service/store/search_options.h"

namespace ocelli::search {

// A file of the record. Its stamp is the seconds for which the service had run, in all its runs, when the
// file was begun. Stamps order the files and give their age, so that no wall clock can remove any.
struct RecordName {
  std::int64_t stamp = 0;
  Period period;  // of all that a sealed file holds; empty for a journal

  // Empty for any name that text() does not give.
  static std::optional<RecordName> of(const std::string& text);
  std::string text() const;
  bool is_journal() const { return period == Period(); }
};

// The record's files, within its quota and the room on the disk. Their names are all its state. One thread at
// a time changes it, and meanwhile any may call its const members. Failures are Errors that name the cause.
class RecordFolder {
 public:
  explicit RecordFolder(SearchOptions options) : options_(std::move(options)) {}

  // Lists the folder, and returns the journals that an earlier run left and did not seal, oldest first.
  std::vector<RecordName> take_stock();
  // Larger than that of any file so far.
  std::int64_t next_stamp() const { return next_stamp_; }

  // Oldest first.
  std::vector<RecordName> sealed(Period period) const;
  std::filesystem::path path_of(const RecordName& name) const { return options_.folder / name.text(); }
  std::uintmax_t bytes() const { return sealed_bytes_ + journal_bytes_; }

  // To the journal with this stamp, which is created if need be.
  void append(std::int64_t stamp, std::string_view entry);
  // Adds a sealed file, or replaces one.
  void put(const RecordName& name, std::string_view bytes);
  void remove(const RecordName& name);
  // Those begun before this stamp, and those that exceed the quota.
  void remove_old(std::int64_t stamp);

 private:
  struct File {
    RecordName name;
    std::uintmax_t bytes = 0;
  };

  void make_room(std::uintmax_t bytes);
  void shrink_to(std::uintmax_t bytes);
  std::deque<File>::iterator place_of(std::int64_t stamp);

  const SearchOptions options_;
  std::atomic<std::int64_t> next_stamp_ = 0;
  std::atomic<std::uintmax_t> sealed_bytes_ = 0;
  std::atomic<std::uintmax_t> journal_bytes_ = 0;
  std::int64_t journal_stamp_ = -1;        // of the journal that those bytes are in
  std::optional<std::uintmax_t> ceiling_;  // its size when the disk came to be nearly full

  mutable std::mutex mutex_;  // to change `files_`, and for other threads to read it; taken last
  std::deque<File> files_;    // the sealed ones, by stamp
};

}  // namespace ocelli::search
