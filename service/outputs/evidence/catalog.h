#pragma once

#include <atomic>
#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <string>

#include "ocelli/v1/event.pb.h"
#include "service/outputs/evidence/cut.h"

namespace ocelli {

// Since the start, but for the bytes.
struct EvidenceTotals {
  std::uintmax_t bytes = 0;
  std::uint64_t lost = 0;       // pictures, clips and segments that were due and not kept
  std::uint64_t fallbacks = 0;  // pictures and clips that the analysed stream gave in place of the main one
};

v1::EvidenceStatus withheld_clip();
// Whether an event from the log was to have that kind.
bool awaits(const v1::Event& event, v1::Evidence::Kind kind);

// Knows how far each event's evidence has come, and keeps that in notes beside the files. A failure to store
// something is a loss, with its reason, and is never thrown. Any thread may call it.
class EvidenceCatalog {
 public:
  using Kind = v1::Evidence::Kind;

  // Ends the clips that were being recorded when the service last stopped. `newest` is the log's.
  EvidenceCatalog(const EvidenceOptions& options, std::int64_t newest);

  EvidenceStore& store() { return store_; }
  const EvidenceStore& store() const { return store_; }

  // The recorder's side. What an event awaits is on its way until the recorder has reached it, and from then
  // on while it is awaited.
  void await(EvidenceKey key, Kind kind);
  // So that a deletion spares its video, even before open_clip() has stored the note.
  void await_clip(EvidenceKey key, const v1::EvidenceNote& note);
  void reach(std::int64_t sequence) { reached_ = sequence; }
  void open_clip(EvidenceKey key, const v1::EvidenceNote& note);
  // Each of these ends the wait. `fell_back` is counted.
  void keep_picture(EvidenceKey key, const std::string& jpeg, const v1::EvidenceNote& note, bool fell_back);
  // All its segments are stored by now. It counts only those in which `areas` are blanked. `shortfall` is why
  // video may be missing, and `replacement` why any may be the analysed stream's.
  void close_clip(EvidenceKey key, v1::EvidenceNote note, const Areas& areas, const std::string& shortfall,
                  const std::string& replacement = "");
  void lose(EvidenceKey key, Kind kind, const std::string& reason);
  // Counts a loss, and logs the first of a run of them.
  void count_loss(const std::string& what, const std::string& reason);

  // Puts a note of the deletion in place of an event's own files. Throws if one cannot be removed.
  void erase(const v1::Event& event);
  // It changes whenever video that was recorded may have been deleted.
  std::uint64_t deletions() const { return deletions_; }

  // Brings an event from the log up to date, under the privacy areas that cover it.
  void describe(v1::Event& event, const std::function<Areas()>& areas) const;
  std::optional<v1::EvidenceNote> note(EvidenceKey key, EvidenceFormat format) const;
  EvidenceTotals totals() const;

 private:
  bool pending(EvidenceKey key, Kind kind) const;
  void settle(EvidenceKey key, Kind kind);
  void write_note(const EvidenceFile& file, const v1::EvidenceNote& note,
                  std::span<const EvidenceKey> owners);
  void drop(const EvidenceFile& file);
  std::optional<v1::EvidenceStatus> status(EvidenceKey key, Kind kind, bool awaited,
                                           const std::function<Areas()>& areas) const;
  std::optional<v1::EvidenceStatus> kept_clip(EvidenceKey key, const std::function<Areas()>& areas) const;

  EvidenceStore store_;
  std::atomic<std::int64_t> reached_;
  std::atomic<std::uint64_t> deletions_ = 0;

  mutable std::mutex mutex_;  // taken last
  std::set<std::pair<EvidenceKey, Kind>> awaited_;
  // Open notes, and the latest that the disk has refused.
  std::map<EvidenceFile, v1::EvidenceNote> unwritten_;
  EvidenceTotals totals_;
  std::optional<Instant> warned_;
};

}  // namespace ocelli
