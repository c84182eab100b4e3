#pragma once

#include <list>
#include <memory>

#include "pipeline/evidence/event_moment.h"
#include "service/outputs/evidence/segment_writer.h"

namespace ocelli {

// Records one camera for as long as any of its events' clips is open, and then closes each. One thread at a
// time.
class ClipRecorder {
 public:
  ClipRecorder(EvidenceCatalog& catalog, SegmentWorkers& workers, const EventMoment& first);

  // The main stream's lag is being checked for as long as `search` lives, and until then the times of its
  // pictures are in doubt. So the clip does not end meanwhile, and a recording that is only starting waits.
  void begin(const v1::Event& event, const EventMoment& moment, std::weak_ptr<const void> search);
  // Of the event that ends one that began here. Any other is ignored.
  void end(const v1::Event& event);

  // Call it a few times a second.
  void advance(Instant now);
  // Closes every clip with what has come so far.
  void stop(const std::string& reason);

  // Whether it has no clip, and remembers nothing that a later one could share.
  bool spent(Instant now) const;

 private:
  struct Clip {
    EvidenceKey key;
    v1::Event event;  // that started it
    Seconds post_roll{};
    Instant start;
    Instant end;
    bool open = false;  // its event goes on, so `end` is the latest
    Footage::Hold hold;
    std::weak_ptr<const void> search;  // for the lag at its start
    Instant search_deadline;
  };

  void record(Instant now);
  void close(const Clip& clip, const std::string& remark);
  v1::EvidenceNote note_of(const Clip& clip) const;

  EvidenceCatalog& catalog_;
  const std::string camera_;
  const std::shared_ptr<Footage> footage_;
  const std::shared_ptr<SegmentWriter> writer_;
  Recording recording_;
  std::list<Clip> clips_;
  MediaTime to_utc_{};  // fixed while it has clips, so that no step of the wall clock tears one
  // Of when the recording last started over.
  Instant began_;
  std::int64_t first_sequence_ = 0;
  std::uint64_t deletions_ = 0;
  Instant idle_since_;
  bool resting_ = true;
  bool spares_main_ = false;
};

}  // namespace ocelli
