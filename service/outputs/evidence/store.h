#pragma once

#include <deque>
#include <initializer_list>
#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "service/outputs/evidence/evidence_file.h"
#include "service/outputs/evidence/evidence_options.h"

namespace ocelli {

// The files of evidence, in one folder and within a quota: the oldest go first. Their names are all its
// state, and a file has its name only once it is whole. It lists the folder once, at the start. After that,
// no call's cost grows by more than the logarithm of the number of files. Any thread may call it.
class EvidenceStore {
 public:
  // Files past the log's `newest` event were left by another database, and are the first to go.
  EvidenceStore(EvidenceOptions options, std::int64_t newest);

  // Makes room, and writes the parts as one file. It is not kept if it has `owners` and all are barred.
  // Throws, naming the cause.
  void put(const EvidenceFile& file, std::initializer_list<std::string_view> parts,
           std::span<const EvidenceKey> owners = {});
  // Nothing that is still being made for this event alone is kept.
  void bar(EvidenceKey key);
  bool barred(EvidenceKey key) const;
  // Throws `unavailable` if it is there and cannot be removed.
  void erase(const EvidenceFile& file);
  // Removes the files of events that have left the log.
  void forget_before(std::int64_t sequence);

  std::optional<std::uintmax_t> size(const EvidenceFile& file) const;
  // A camera's segments that hold any of that time, earliest first.
  std::vector<EvidenceFile> segments(const std::string& camera, std::int64_t from_us,
                                     std::int64_t to_us) const;
  // The events whose clips were being recorded when it was last used.
  const std::vector<EvidenceKey>& left_open() const { return left_open_; }
  // Whether the quota has yet to reach that event's files.
  bool reaches_before(EvidenceKey key) const;
  std::uintmax_t bytes() const;

  std::filesystem::path path_of(const EvidenceFile& file) const { return options_.folder / file.name(); }
  std::optional<std::string> read(const EvidenceFile& file) const;

 private:
  struct Held {
    std::uintmax_t bytes = 0;
    std::int64_t turn = 0;  // in which it goes by the quota
  };
  using Sizes = std::map<EvidenceFile, Held>;
  struct ByTurn {
    bool operator()(const Sizes::value_type* a, const Sizes::value_type* b) const;
  };
  struct ByCameraAndTime {
    bool operator()(const EvidenceFile* a, const EvidenceFile* b) const;
  };

  void take_stock(std::int64_t newest);
  void enter(const EvidenceFile& file, std::uintmax_t bytes);
  void make_room(std::uintmax_t bytes);
  void shrink_to(std::uintmax_t bytes);
  void remove(Sizes::iterator file);

  const EvidenceOptions options_;
  std::vector<EvidenceKey> left_open_;

  // Whatever adds or removes a name holds `change_mutex_` throughout, and takes `mutex_` after it only to
  // alter the members, so that readers never wait for the disk. Either one allows reading the next five.
  std::mutex change_mutex_;
  mutable std::mutex mutex_;
  Sizes sizes_;
  std::set<const EvidenceFile*, ByCameraAndTime> segments_;  // among those
  std::set<const Sizes::value_type*, ByTurn> turns_;
  std::uintmax_t bytes_ = 0;
  std::map<EvidenceKey, Instant> barred_;  // until nothing can be made for them any more
  // Under `change_mutex_`.
  std::deque<EvidenceFile> strays_;
  std::uintmax_t draft_bytes_ = 0;  // of the files that are being written
  std::uint64_t drafts_ = 0;
  std::int64_t newest_put_ = 0;  // event number
};

}  // namespace ocelli
