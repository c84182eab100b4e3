#pragma once

#include <deque>
#include <functional>

#include "ocelli/v1/search.pb.h"
#include "service/outputs/evidence/reader.h"
#include "service/store/event_log.h"

namespace ocelli {

// Finds the evidence of one camera's moments, in a single pass through its events. One thread.
class MomentEvidence {
 public:
  static constexpr int most_events = 5;

  // Every moment lies between the two times. `pause` may throw to end the search.
  MomentEvidence(EventLog& log, const EvidenceCatalog& catalog, const std::string& camera,
                 std::vector<PastPrivacy> privacy, UtcTime from, UtcTime to,
                 const std::function<void()>& pause);

  // Sets its events and its video. Moments must come in order of time.
  void add_to(v1::Moment& moment);

 private:
  struct Candidate {
    v1::Event event;
    UtcTime time;
    bool described = false;
  };

  void advance(UtcTime start, UtcTime end);
  bool shows(Candidate& candidate, UtcTime start, UtcTime end) const;
  std::string video_path(UtcTime start, UtcTime end) const;

  EventLog& log_;
  const EvidenceCatalog& catalog_;
  const std::string camera_;
  const std::vector<PastPrivacy> privacy_;
  EventQuery unread_;
  bool read_all_ = false;
  std::deque<Candidate> near_;     // from shortly before the moment on
  std::deque<Candidate> lasting_;  // the latest before those whose clips may still have been running
};

}  // namespace ocelli
