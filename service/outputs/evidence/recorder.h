#pragma once

#include <atomic>
#include <deque>
#include <map>
#include <mutex>
#include <optional>

#include "pipeline/base/periodic_task.h"
#include "pipeline/evidence/picture_finder.h"
#include "service/outputs/evidence/clip_recorder.h"

namespace ocelli {

// Follows the event log on its own thread, and has the picture and clip made that each event awaits. It never
// holds up an engine: past its bounds, evidence is lost and counted. Any thread may call it.
class EvidenceRecorder {
 public:
  // Starts with the next event. The first two must outlive it.
  EvidenceRecorder(EventLog& log, EvidenceCatalog& catalog, const EvidenceOptions& options);
  ~EvidenceRecorder() { stop(); }

  // Keeps a moment until its events have reached the log.
  void expect(const std::shared_ptr<const EventMoment>& moment);
  // Throws `unavailable` once it has stopped.
  void find_picture(std::shared_ptr<const EventMoment> moment, PictureFinder::Handler handler);
  // That pictures and clips have spent on a core so far. For its owner, before stop().
  Seconds cpu_time() { return workers_.value().cpu_time() + finder_.value().cpu_time(); }
  // For its owner. Open clips end early, and are stored.
  void stop();

 private:
  struct Expected {
    std::shared_ptr<const EventMoment> moment;
    std::shared_ptr<const void> held;  // counts its picture until the last made of it has been stored
    Instant since;
    std::ptrdiff_t events_read = 0;
  };

  void follow();
  void read_events();
  Expected expected_for(const std::vector<v1::Event>& events);
  void begin(const std::vector<v1::Event>& events);
  void lose(const v1::Event& event, v1::Evidence::Kind kind, const std::string& reason);
  void seek_picture(const Expected& expected, std::vector<v1::Event> events,
                    std::shared_ptr<const void> searching);

  EventLog& log_;
  EvidenceCatalog& catalog_;
  std::atomic<std::int64_t> held_pixels_ = 0;  // of the pictures that wait to be stored
  std::atomic<bool> pruning_ = false;

  std::mutex mutex_;  // for the next two, and for the end of the finder
  std::map<std::pair<std::string, std::int64_t>, Expected> expected_;  // by camera and frame
  bool stopped_ = false;

  std::optional<SegmentWorkers> workers_;
  std::optional<PictureFinder> finder_;
  // The following thread's.
  std::int64_t read_until_;
  Instant next_round_;
  std::int64_t pruned_before_ = 0;
  std::map<std::pair<std::string, const Footage*>, ClipRecorder> clips_;

  std::optional<PeriodicTask> following_;
};

}  // namespace ocelli
