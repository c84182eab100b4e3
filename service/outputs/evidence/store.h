#pragma once

#include <chrono>
#include <compare>
#include <cstdint>
#include <deque>
#include <filesystem>
#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <string>

namespace ocelli {

struct EvidenceOptions {
  std::filesystem::path folder;  // made when the first file is kept
  std::uintmax_t quota_bytes = std::uintmax_t{10} << 30;
  // With less than this free on its disk, evidence stops growing, so that the database still can.
  std::uintmax_t reserve_bytes = std::uintmax_t{256} << 20;
};

// An event. Keys are in the order of the log, which no clock upsets. The time tells an event from one with
// the same number in a database that was replaced since.
struct EvidenceKey {
  std::int64_t sequence = 0;
  std::int64_t time_us = 0;

  auto operator<=>(const EvidenceKey&) const = default;
};

enum class EvidenceFormat { jpeg, mp4, quicktime };

struct EvidenceStatus {
  std::uintmax_t bytes = 0;
  std::uint64_t lost = 0;  // files that were due and not kept, since the start
};

// The files of events, in one folder and within a quota: the oldest go first. Their names are all its state,
// and a file has its name only once it is whole. Any thread may call it.
class EvidenceStore {
 public:
  using Writer = std::function<void(const std::filesystem::path&)>;

  // Files past the log's `newest` event were left by another database, and are the first to go.
  EvidenceStore(EvidenceOptions options, std::int64_t newest);

  // Makes room for about `bytes`, and keeps what `write` leaves at the path. A failure counts as a loss.
  void put(EvidenceKey key, EvidenceFormat format, std::uintmax_t bytes, const Writer& write);
  // Counts a file that was due, and logs the first of a run of them.
  void lose(EvidenceKey key, const std::string& reason);
  // Removes the files of events that have left the log.
  void forget_before(std::int64_t sequence);
  // Removes an event's files, and keeps none that is still being made. Throws if one cannot be removed.
  void erase(EvidenceKey key);

  // The bytes of each file that the event has.
  std::map<EvidenceFormat, std::uintmax_t> formats(EvidenceKey key) const;
  std::optional<std::string> read(EvidenceKey key, EvidenceFormat format) const;
  EvidenceStatus status() const;

 private:
  using File = std::pair<EvidenceKey, EvidenceFormat>;

  std::filesystem::path path_of(const File& file) const;
  void take_stock(std::int64_t newest);
  void make_room(std::uintmax_t bytes);
  void shrink_to(std::uintmax_t bytes);
  void remove(File file);

  const EvidenceOptions options_;

  // Whatever changes the folder holds `change_mutex_` throughout, and takes `mutex_` after it only to alter
  // the members, so that readers never wait for the disk. Either one allows reading `sizes_` and `bytes_`.
  std::mutex change_mutex_;
  mutable std::mutex mutex_;
  std::map<File, std::uintmax_t> sizes_;
  std::deque<File> strays_;  // under `change_mutex_`, like the next
  std::map<EvidenceKey, std::chrono::steady_clock::time_point> erased_;  // until they can be made no more
  std::uintmax_t bytes_ = 0;
  std::uint64_t lost_ = 0;
  std::optional<std::chrono::steady_clock::time_point> warned_;
};

}  // namespace ocelli
