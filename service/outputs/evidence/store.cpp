#include "service/outputs/evidence/store.h"

#include <spdlog/spdlog.h>

#include <array>
#include <charconv>
#include <fstream>
#include <utility>

#include "service/model/names.h"
#include "service/model/text.h"
#include "service/store/draft_file.h"
#include "vision/error.h"
#include "vision/time.h"

namespace ocelli {
namespace {

namespace fs = std::filesystem;

constexpr std::array<std::string_view, 3> extensions = {".jpg", ".mp4", ".mov"};
constexpr const char* unfinished_name = "unfinished";
constexpr std::chrono::minutes warning_interval(1);
constexpr std::chrono::minutes longest_making(10);  // of a file, from its event, with room for a slow disk

// From SEQUENCE-TIME, as far as the name has that form.
EvidenceKey key_in(std::string_view name) {
  EvidenceKey key;
  const char* const end = name.data() + name.size();
  const char* const dash = std::from_chars(name.data(), end, key.sequence, 16).ptr;
  if (dash != end) std::from_chars(dash + 1, end, key.time_us);
  return key;
}

}  // namespace

EvidenceStore::EvidenceStore(EvidenceOptions options, std::int64_t newest) : options_(std::move(options)) {
  take_stock(newest);
  shrink_to(options_.quota_bytes);
}

fs::path EvidenceStore::path_of(const File& file) const {
  return options_.folder / fmt::format("{}-{}{}", event_id(file.first.sequence), file.first.time_us,
                                       extensions.at(static_cast<std::size_t>(file.second)));
}

// A file of any other name is someone else's, and is neither counted nor removed.
void EvidenceStore::take_stock(std::int64_t newest) {
  std::error_code error;
  for (const auto& entry : fs::directory_iterator(options_.folder, error)) {
    const std::string name = entry.path().filename().string();
    if (name == unfinished_name) fs::remove(entry.path(), error);
    for (std::size_t format = 0; format < extensions.size(); ++format) {
      const File file{key_in(name), static_cast<EvidenceFormat>(format)};
      if (!name.ends_with(extensions.at(format)) || path_of(file) != entry.path()) continue;
      if (const auto size = entry.file_size(error); !error) bytes_ += sizes_[file] = size;
    }
  }
  for (auto file = sizes_.lower_bound({{newest + 1}, {}}); file != sizes_.end(); ++file)
    strays_.push_back(file->first);
}

void EvidenceStore::remove(File file) {
  std::error_code error;
  fs::remove(path_of(file), error);
  if (error) spdlog::warn("cannot remove {}: {}", path_of(file).string(), error.message());
  const std::lock_guard lock(mutex_);
  bytes_ -= sizes_.extract(file).mapped();
}

void EvidenceStore::shrink_to(std::uintmax_t bytes) {
  for (; bytes_ > bytes && !strays_.empty(); strays_.pop_front()) {
    if (sizes_.contains(strays_.front())) remove(strays_.front());
  }
  while (bytes_ > bytes) remove(sizes_.begin()->first);
}

void EvidenceStore::make_room(std::uintmax_t bytes) {
  if (bytes > options_.quota_bytes) {
    throw Error(ErrorCode::resource_exhausted,
                fmt::format("its {} bytes are more than the whole quota", bytes));
  }
  std::uintmax_t limit = options_.quota_bytes;
  // What has filled the disk may be something else, so no more goes than comes.
  if (fs::space(options_.folder).available < options_.reserve_bytes + bytes) limit = std::min(limit, bytes_);
  if (bytes > limit) throw Error(ErrorCode::resource_exhausted, "the disk is nearly full");
  shrink_to(limit - bytes);
}

void EvidenceStore::put(EvidenceKey key, EvidenceFormat format, std::uintmax_t bytes, const Writer& write) {
  const std::lock_guard changing(change_mutex_);
  if (erased_.contains(key)) return;
  const fs::path unfinished = options_.folder / unfinished_name;
  try {
    fs::create_directories(options_.folder);
    make_room(bytes);
    write(unfinished);
    // Or a power cut could leave an empty file under a finished name.
    if (!synchronize(unfinished)) throw std::system_error(errno, std::generic_category(), "cannot write it");
    const auto size = fs::file_size(unfinished);
    fs::rename(unfinished, path_of({key, format}));
    const std::lock_guard lock(mutex_);
    bytes_ += size - std::exchange(sizes_[{key, format}], size);
  } catch (const std::exception& error) {
    std::error_code ignored;
    fs::remove(unfinished, ignored);
    lose(key, error.what());
  }
  shrink_to(options_.quota_bytes);
}

void EvidenceStore::lose(EvidenceKey key, const std::string& reason) {
  const auto now = std::chrono::steady_clock::now();
  const std::lock_guard lock(mutex_);
  ++lost_;
  if (warned_ && now - *warned_ < warning_interval) return;
  warned_ = now;
  spdlog::warn("evidence of event {} was not kept: {} ({} lost since the start)", event_id(key.sequence),
               printable(reason), lost_);
}

void EvidenceStore::forget_before(std::int64_t sequence) {
  const std::lock_guard changing(change_mutex_);
  while (!sizes_.empty() && sizes_.begin()->first.first.sequence < sequence) remove(sizes_.begin()->first);
}

void EvidenceStore::erase(EvidenceKey key) {
  const std::lock_guard changing(change_mutex_);
  const auto now = std::chrono::steady_clock::now();
  while (!erased_.empty() && erased_.begin()->second < now) erased_.erase(erased_.begin());
  const UtcTime happened{std::chrono::microseconds(key.time_us)};
  if (happened > std::chrono::system_clock::now() - longest_making) erased_[key] = now + longest_making;
  for (const auto& [format, size] : formats(key)) {
    if (std::error_code error; !fs::remove(path_of({key, format}), error) && error) {
      throw Error(ErrorCode::unavailable, fmt::format("cannot delete the evidence of event {}: {}",
                                                      event_id(key.sequence), error.message()));
    }
    remove({key, format});
  }
}

std::map<EvidenceFormat, std::uintmax_t> EvidenceStore::formats(EvidenceKey key) const {
  const std::lock_guard lock(mutex_);
  std::map<EvidenceFormat, std::uintmax_t> found;
  for (auto file = sizes_.lower_bound({key, {}}); file != sizes_.end() && file->first.first == key; ++file) {
    found[file->first.second] = file->second;
  }
  return found;
}

std::optional<std::string> EvidenceStore::read(EvidenceKey key, EvidenceFormat format) const {
  std::ifstream file(path_of({key, format}), std::ios::binary | std::ios::ate);
  if (!file) return std::nullopt;
  std::string bytes(static_cast<std::size_t>(file.tellg()), '\0');
  if (!file.seekg(0).read(bytes.data(), std::ssize(bytes))) return std::nullopt;
  return bytes;
}

EvidenceStatus EvidenceStore::status() const {
  const std::lock_guard lock(mutex_);
  return {bytes_, lost_};
}

}  // namespace ocelli
