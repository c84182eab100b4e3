#pragma once

#include <array>
#include <atomic>
#include <condition_variable>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>

#include "pipeline/base/worker_pool.h"
#include "pipeline/evidence/recording.h"
#include "pipeline/evidence/transcoder.h"
#include "service/outputs/evidence/catalog.h"

namespace ocelli {

class EventLog;

// The threads and the memory that the segments of all cameras share. Any thread may call it.
class SegmentWorkers {
 public:
  SegmentWorkers(EvidenceCatalog& catalog, const EventLog& log, const EvidenceOptions& options);
  // Finishes every writer's tasks, but gives up the video that is still to be encoded after a few seconds.
  ~SegmentWorkers();

  // For other work that waits for the disk.
  WorkerPool& disk() { return disk_; }
  Seconds cpu_time() { return disk_.cpu_time() + encoders_.cpu_time(); }

 private:
  friend class SegmentWriter;

  EvidenceCatalog& catalog_;
  const EventLog& log_;
  std::atomic<std::size_t> plain_bytes_ = 0;  // that wait, like the next
  std::atomic<std::size_t> blanked_bytes_ = 0;
  std::atomic<bool> hurried_ = false;
  std::mutex mutex_;  // taken last
  std::condition_variable idle_;
  int tasks_ = 0;
  WorkerPool disk_;
  WorkerPool encoders_;
};

// Stores one camera's chunks as segments, in order, and blanks those that need it. It never waits: past the
// workers' bounds, video is lost and counted. It lives in a shared_ptr. Any thread may call it.
class SegmentWriter : public std::enable_shared_from_this<SegmentWriter> {
 public:
  SegmentWriter(SegmentWorkers& workers, std::string camera, std::shared_ptr<Footage> footage);

  // `clips` are those that it is for.
  void write(Chunk chunk, std::vector<EvidenceKey> clips, MediaTime to_utc);
  // Runs it once all that came before has been stored. It must not throw.
  void then(std::function<void()> task) { post(workers_.disk_, std::move(task)); }

  // How long its oldest task has waited.
  Seconds backlog(Instant now) const;
  // Why it lost video, if it has since then.
  std::string failure_since(Instant since) const;

 private:
  struct Task {
    WorkerPool* pool;
    std::function<void()> run;
    Instant since;
  };
  // Of the run that one stream is in.
  struct RunState {
    std::shared_ptr<const Run> run;
    std::uint64_t id = 0;
    std::int64_t part = 0;
    std::int64_t keyframe_us = 0;
    std::int64_t recovery_us = 0;
    std::optional<SampleEntry> entry;
    std::optional<Transcoder> transcoder;
  };

  void post(WorkerPool& pool, std::function<void()> task);
  void run_next();
  RunState& state_of(const std::shared_ptr<const Run>& run);
  void store(Chunk chunk, std::vector<Polygon> areas, std::span<const EvidenceKey> clips, MediaTime to_utc);
  void fail(const std::shared_ptr<const Run>& run, const std::string& reason);

  SegmentWorkers& workers_;
  const std::string camera_;
  const std::shared_ptr<Footage> footage_;
  std::array<RunState, 2> runs_;  // the running task's

  mutable std::mutex mutex_;  // before the pools'
  std::deque<Task> tasks_;    // the first is in its pool
  std::string failure_;
  Instant failed_at_;
};

}  // namespace ocelli
