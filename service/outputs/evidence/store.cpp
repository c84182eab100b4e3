#include "service/outputs/evidence/store.h"

#include <spdlog/spdlog.h>

#include <fstream>
#include <limits>
#include <tuple>
#include <utility>

#include "service/store/draft_file.h"
#include "vision/error.h"

namespace ocelli {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view draft_prefix = "unfinished";
constexpr std::chrono::minutes longest_making(10);  // of a file, with room for a slow disk
constexpr std::int64_t longest_segment_us = 60'000'000;

void write_whole(const fs::path& path, std::initializer_list<std::string_view> parts) {
  std::ofstream file(path, std::ios::binary);
  for (const std::string_view part : parts) file.write(part.data(), std::ssize(part));
  // Or a power cut could leave an empty file under a finished name.
  if (!file.flush() || !synchronize(path))
    throw Error(ErrorCode::unavailable, "the disk refused it: " + std::generic_category().message(errno));
}

}  // namespace

bool EvidenceStore::ByCameraAndTime::operator()(const EvidenceFile* a, const EvidenceFile* b) const {
  return std::tie(a->camera, a->key.time_us, a->end_us, a->key.sequence) <
         std::tie(b->camera, b->key.time_us, b->end_us, b->key.sequence);
}

bool EvidenceStore::ByTurn::operator()(const Sizes::value_type* a, const Sizes::value_type* b) const {
  const auto order = [](const Sizes::value_type* each) {
    const auto& [file, held] = *each;
    return std::make_tuple(held.turn, file.format == EvidenceFormat::clip_note, std::cref(file));
  };
  return order(a) < order(b);
}

EvidenceStore::EvidenceStore(EvidenceOptions options, std::int64_t newest) : options_(std::move(options)) {
  take_stock(newest);
  shrink_to(options_.quota_bytes);
}

// A file of any other name is someone else's, and is neither counted nor removed.
void EvidenceStore::take_stock(std::int64_t newest) {
  std::error_code error;
  for (const auto& entry : fs::directory_iterator(options_.folder, error)) {
    const std::string name = entry.path().filename().string();
    if (name.starts_with(draft_prefix) && !entry.path().has_extension()) fs::remove(entry.path(), error);
    const auto file = EvidenceFile::named(name);
    if (!file) continue;
    if (const auto size = entry.file_size(error); !error) enter(*file, size);
    if (file->format == EvidenceFormat::open_note && file->key.sequence <= newest)
      left_open_.push_back(file->key);
  }
  for (auto file = sizes_.lower_bound({{newest + 1}}); file != sizes_.end(); ++file)
    strays_.push_back(file->first);
}

void EvidenceStore::enter(const EvidenceFile& file, std::uintmax_t bytes) {
  const std::lock_guard lock(mutex_);
  // A clip's note stays until its video has gone, so that the rest can be played and deleted.
  std::int64_t turn = file.key.sequence;
  if (file.format == EvidenceFormat::clip_note) turn = std::max(turn, newest_put_);
  if (file.format == EvidenceFormat::open_note) turn = std::numeric_limits<std::int64_t>::max();
  auto& entered = *sizes_.try_emplace(file, Held{.turn = turn}).first;
  bytes_ += bytes - std::exchange(entered.second.bytes, bytes);
  turns_.insert(&entered);
  if (file.format == EvidenceFormat::segment) segments_.insert(&entered.first);
}

void EvidenceStore::remove(Sizes::iterator file) {
  std::error_code error;
  const fs::path path = path_of(file->first);
  fs::remove(path, error);
  if (error) spdlog::warn("cannot remove {}: {}", path.string(), error.message());
  const std::lock_guard lock(mutex_);
  if (file->first.format == EvidenceFormat::segment) segments_.erase(&file->first);
  turns_.erase(&*file);
  bytes_ -= file->second.bytes;
  sizes_.erase(file);
}

void EvidenceStore::shrink_to(std::uintmax_t bytes) {
  for (; bytes_ > bytes && !strays_.empty(); strays_.pop_front()) {
    if (const auto stray = sizes_.find(strays_.front()); stray != sizes_.end()) remove(stray);
  }
  while (bytes_ > bytes) remove(sizes_.find((*turns_.begin())->first));
}

void EvidenceStore::make_room(std::uintmax_t bytes) {
  const std::uintmax_t needed = draft_bytes_ + bytes;
  if (needed > options_.quota_bytes) {
    throw Error(ErrorCode::resource_exhausted, fmt::format("the quota has no room for its {} bytes", bytes));
  }
  std::uintmax_t limit = options_.quota_bytes;
  // What has filled the disk may be something else, so no more goes than comes.
  if (fs::space(options_.folder).available < options_.reserve_bytes + needed)
    limit = std::min(limit, bytes_ + draft_bytes_);
  if (needed > limit) throw Error(ErrorCode::resource_exhausted, "the disk is nearly full");
  shrink_to(limit - needed);
}

// Several are written at once, as each waits for the disk.
void EvidenceStore::put(const EvidenceFile& file, std::initializer_list<std::string_view> parts,
                        std::span<const EvidenceKey> owners) try {
  std::uintmax_t bytes = 0;
  for (const std::string_view part : parts) bytes += part.size();
  const auto unwanted = [&] {
    return !owners.empty() &&
           std::ranges::all_of(owners, [this](EvidenceKey key) { return barred_.contains(key); });
  };
  std::unique_lock changing(change_mutex_);
  if (unwanted()) return;
  fs::create_directories(options_.folder);
  make_room(bytes);
  draft_bytes_ += bytes;
  const fs::path draft = options_.folder / fmt::format("{}-{}", draft_prefix, ++drafts_);
  std::exception_ptr failure;
  changing.unlock();
  try {
    write_whole(draft, parts);
  } catch (const Error&) {
    failure = std::current_exception();
  }
  changing.lock();
  draft_bytes_ -= bytes;
  std::error_code error;
  const bool kept = !failure && !unwanted();
  if (kept) fs::rename(draft, path_of(file), error);
  newest_put_ = std::max(newest_put_, file.key.sequence);
  if (kept && !error) return enter(file, bytes);
  std::error_code ignored;
  fs::remove(draft, ignored);
  if (failure) std::rethrow_exception(failure);
  if (error) throw fs::filesystem_error("rename", error);
} catch (const fs::filesystem_error& error) {
  // Viewers read the reason, and have no business with the path.
  throw Error(ErrorCode::unavailable, "the disk refused it: " + error.code().message());
}

void EvidenceStore::bar(EvidenceKey key) {
  const std::lock_guard changing(change_mutex_);
  const std::lock_guard lock(mutex_);
  const Instant now = Instant::clock::now();
  while (!barred_.empty() && barred_.begin()->second < now) barred_.erase(barred_.begin());
  barred_[key] = now + longest_making;
}

bool EvidenceStore::barred(EvidenceKey key) const {
  const std::lock_guard lock(mutex_);
  return barred_.contains(key);
}

void EvidenceStore::erase(const EvidenceFile& file) {
  const std::lock_guard changing(change_mutex_);
  const auto found = sizes_.find(file);
  if (found == sizes_.end()) return;
  if (std::error_code error; !fs::remove(path_of(file), error) && error) {
    throw Error(ErrorCode::unavailable,
                fmt::format("cannot delete the evidence {}: {}", file.name(), error.message()));
  }
  remove(found);
}

void EvidenceStore::forget_before(std::int64_t sequence) {
  // One at a time, so that a long purge holds up no new file.
  while (true) {
    const std::lock_guard changing(change_mutex_);
    if (sizes_.empty() || sizes_.begin()->first.key.sequence >= sequence) return;
    remove(sizes_.begin());
  }
}

std::optional<std::uintmax_t> EvidenceStore::size(const EvidenceFile& file) const {
  const std::lock_guard lock(mutex_);
  const auto found = sizes_.find(file);
  return found == sizes_.end() ? std::nullopt : std::optional(found->second.bytes);
}

std::vector<EvidenceFile> EvidenceStore::segments(const std::string& camera, std::int64_t from_us,
                                                  std::int64_t to_us) const {
  const EvidenceFile earliest{.key = {.time_us = from_us - longest_segment_us}, .camera = camera};
  std::vector<EvidenceFile> found;
  const std::lock_guard lock(mutex_);
  for (auto each = segments_.lower_bound(&earliest); each != segments_.end(); ++each) {
    const EvidenceFile& segment = **each;
    if (segment.camera != camera || segment.key.time_us > to_us) break;
    if (segment.end_us >= from_us) found.push_back(segment);
  }
  return found;
}

bool EvidenceStore::reaches_before(EvidenceKey key) const {
  const std::lock_guard lock(mutex_);
  return !turns_.empty() && (*turns_.begin())->second.turn < key.sequence;
}

std::uintmax_t EvidenceStore::bytes() const {
  const std::lock_guard lock(mutex_);
  return bytes_;
}

std::optional<std::string> EvidenceStore::read(const EvidenceFile& file) const {
  const auto known = size(file);
  if (!known) return std::nullopt;
  std::string bytes(*known, '\0');
  if (!std::ifstream(path_of(file), std::ios::binary).read(bytes.data(), std::ssize(bytes)))
    return std::nullopt;
  return bytes;
}

}  // namespace ocelli
