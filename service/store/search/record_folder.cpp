#include "service/store/search/record_folder.h"

#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>
#include <fmt/core.h>

#include <algorithm>

#include "service/store/draft_file.h"
#include "service/store/search/record_file.h"
#include "vision/error.h"
#include "vision/geometry.h"

namespace ocelli::search {
namespace {

namespace fs = std::filesystem;

// A small site's files are smaller than a block of the disk, and the quota is of the disk.
std::uintmax_t on_disk(std::uintmax_t bytes) {
  return round_up<std::uintmax_t>(bytes, 4096);
}

void check(const std::error_code& error, const char* verb, const fs::path& path) {
  if (error)
    throw Error(ErrorCode::unavailable,
                fmt::format("cannot {} {}: {}", verb, path.string(), error.message()));
}

}  // namespace

std::optional<RecordName> RecordName::of(const std::string& text) {
  const std::vector<std::string> parts = absl::StrSplit(text, absl::ByAnyChar("-."));
  const auto read = [&](std::size_t part, std::int64_t& number) {
    return absl::SimpleAtoi(parts[part], &number) && number <= end_of_time;
  };
  RecordName name;
  if (!read(0, name.stamp)) return std::nullopt;
  if (parts.size() == 4 && !(read(1, name.period.start) && read(2, name.period.end))) return std::nullopt;
  return name.text() == text ? std::optional(name) : std::nullopt;
}

std::string RecordName::text() const {
  return is_journal() ? fmt::format("{:010}.journal", stamp)
                      : fmt::format("{:010}-{}-{}.seen", stamp, period.start, period.end);
}

std::vector<RecordName> RecordFolder::take_stock() {
  std::vector<RecordName> journals;
  std::deque<File> found;
  std::error_code error;
  std::error_code ignored;
  for (fs::directory_iterator entry(options_.folder, error); !error && entry != fs::directory_iterator();
       entry.increment(error)) {
    const fs::path& path = entry->path();
    const auto name = RecordName::of(path.filename());
    if (!name && RecordName::of(path.stem()) && DraftFile::is_draft(path, path.stem()))
      fs::remove(path, ignored);
    const std::uintmax_t size = entry->file_size(ignored);
    if (!name || ignored) continue;
    next_stamp_ = std::max<std::int64_t>(next_stamp_, name->stamp + 1);
    if (name->is_journal()) {
      journals.push_back(*name);
    } else {
      sealed_bytes_ += found.emplace_back(File{*name, on_disk(size)}).bytes;
    }
  }
  std::ranges::sort(found, {}, [](const File& file) { return file.name.stamp; });
  {
    const std::lock_guard lock(mutex_);
    files_ = std::move(found);
  }
  if (error != std::errc::no_such_file_or_directory) check(error, "list", options_.folder);

  std::erase_if(journals, [&](const RecordName& journal) {
    const auto sealed = place_of(journal.stamp);
    if (sealed == files_.end() || sealed->name.stamp != journal.stamp) return false;
    fs::remove(path_of(journal), ignored);
    return true;
  });
  std::ranges::sort(journals, {}, &RecordName::stamp);
  return journals;
}

std::deque<RecordFolder::File>::iterator RecordFolder::place_of(std::int64_t stamp) {
  return std::ranges::lower_bound(files_, stamp, {}, [](const File& file) { return file.name.stamp; });
}

// A clock that was set back puts one time in several places, so all names are looked at.
std::vector<RecordName> RecordFolder::sealed(Period period) const {
  std::vector<RecordName> names;
  const std::lock_guard lock(mutex_);
  for (const File& file : files_) {
    if (file.name.period.meets(period)) names.push_back(file.name);
  }
  return names;
}

void RecordFolder::append(std::int64_t stamp, std::string_view entry) {
  if (std::exchange(journal_stamp_, stamp) != stamp) journal_bytes_ = 0;
  const std::string bytes = (journal_bytes_ == 0 ? journal_heading() : "").append(entry);
  if (bytes.empty()) return;
  make_room(bytes.size());
  next_stamp_ = std::max<std::int64_t>(next_stamp_, stamp + 1);
  write_at(path_of({stamp}), journal_bytes_, bytes);
  journal_bytes_ += bytes.size();
}

void RecordFolder::put(const RecordName& name, std::string_view bytes) {
  const auto is_it = [&](const auto& file) { return file != files_.end() && file->name.stamp == name.stamp; };
  make_room(is_it(place_of(name.stamp)) ? 0 : on_disk(bytes.size()));
  write_whole(path_of(name), bytes);
  const std::lock_guard lock(mutex_);
  auto file = place_of(name.stamp);
  if (!is_it(file)) file = files_.insert(file, {name});
  sealed_bytes_ -= std::exchange(file->bytes, on_disk(bytes.size()));
  sealed_bytes_ += file->bytes;
}

void RecordFolder::remove(const RecordName& name) {
  std::error_code error;
  fs::remove(path_of(name), error);
  check(error, "remove", path_of(name));
  if (name.is_journal()) {
    if (name.stamp == journal_stamp_) journal_bytes_ = 0;
    return;
  }
  const std::lock_guard lock(mutex_);
  const auto file = place_of(name.stamp);
  if (file == files_.end() || file->name.stamp != name.stamp) return;
  sealed_bytes_ -= file->bytes;
  files_.erase(file);
}

void RecordFolder::remove_old(std::int64_t stamp) {
  while (!files_.empty() && files_.front().name.stamp < stamp) remove(RecordName(files_.front().name));
  shrink_to(options_.quota_bytes);
}

void RecordFolder::shrink_to(std::uintmax_t bytes) {
  while (!files_.empty() && this->bytes() > bytes) remove(RecordName(files_.front().name));
}

void RecordFolder::make_room(std::uintmax_t bytes) {
  std::error_code error;
  if (create_directories(options_.folder, error)) permissions(options_.folder, fs::perms::owner_all, error);
  check(error, "create", options_.folder);
  const std::uintmax_t available = fs::space(options_.folder, error).available;
  check(error, "measure", options_.folder);

  // What has filled the disk may be something else, so no more goes than comes.
  if (available >= options_.reserve_bytes + bytes) ceiling_.reset();
  if (available < options_.reserve_bytes + bytes && !ceiling_) ceiling_ = this->bytes();
  if (available < options_.reserve_bytes / 4 + bytes ||
      journal_bytes_ + bytes > ceiling_.value_or(UINTMAX_MAX))
    throw Error(ErrorCode::resource_exhausted, "the disk is nearly full");
  if (journal_bytes_ + bytes > options_.quota_bytes)
    throw Error(ErrorCode::resource_exhausted, "search.quota_mebibytes is too small for these cameras");
  shrink_to(std::min<std::uintmax_t>(options_.quota_bytes, ceiling_.value_or(UINTMAX_MAX)) - bytes);
}

}  // namespace ocelli::search
