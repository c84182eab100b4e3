#pragma once

#include <atomic>
#include <future>
#include <list>
#include <optional>

#include "pipeline/base/periodic_task.h"
#include "pipeline/base/worker_pool.h"
#include "pipeline/scene/frame_report.h"
#include "service/outputs/evidence/cut.h"
#include "service/outputs/evidence/store.h"

namespace ocelli {

class CameraReader;
class EventLog;
namespace v1 {
class Event;
}

EvidenceKey evidence_key(const v1::Event& event);

// Follows the event log on its own thread, gathers the picture and clip that each camera asks for, and has
// workers encode and store them. It never holds up an engine: past its bounds, evidence is lost and counted.
class EvidenceRecorder {
 public:
  // Starts with the next event. All three must outlive it.
  EvidenceRecorder(CameraReader& cameras, EventLog& log, EvidenceStore& store);
  // Open clips end early, and are stored.
  ~EvidenceRecorder();

 private:
  struct AwaitedPicture {
    EvidenceKey key;
    std::future<FrameReport> report;
    Instant deadline;
  };
  struct OpenClip {
    EvidenceKey key;
    std::string camera;
    Cut cut;
  };

  void follow();
  void read_events();
  void begin(const v1::Event& event);
  void await_picture(EvidenceKey key, const std::string& camera, Instant happened);
  bool settle(AwaitedPicture& picture);
  bool advance(OpenClip& clip);
  void store(const OpenClip& clip);

  CameraReader& cameras_;
  EventLog& log_;
  EvidenceStore& store_;
  // What is in memory until a worker has stored it.
  std::atomic<int> held_pictures_ = 0;
  std::atomic<int> held_clips_ = 0;
  std::atomic<std::size_t> held_clip_bytes_ = 0;
  std::atomic<bool> pruning_ = false;
  // The following thread's.
  std::int64_t read_until_;
  Instant next_round_;
  std::list<AwaitedPicture> pictures_;
  std::list<OpenClip> clips_;
  std::int64_t pruned_before_ = 0;

  WorkerPool workers_{"evidence", 2};
  std::optional<PeriodicTask> following_;
};

}  // namespace ocelli
