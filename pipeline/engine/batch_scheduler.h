#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <thread>
#include <vector>

#include "pipeline/engine/frame_info.h"
#include "pipeline/engine/status.h"
#include "vision/device.h"
#include "vision/error.h"

namespace ocelli {

// Gathers the cameras' decoded pictures into batches, at most one of each camera, and runs them on the device
// from its one thread. Higher priorities go first. Any thread may call it.
class BatchScheduler {
 public:
  // A burst of this many pictures passes without a drop.
  static constexpr std::size_t max_waiting_pictures = 8;

  // One camera's way through the scheduler.
  struct Lane;
  // Hears of one lane's frames. `dropped` may be called from any thread, and must not call the scheduler.
  struct Receiver {
    std::function<void(DropReason)> dropped;
    std::function<void(const Error&)> lacks_model;  // once, while its frames are dropped for want of memory
    std::function<void(AnalysedFrame)> analysed;
  };
  // A finished batch. Whoever takes it delivers each frame, in any order and on threads of their choice.
  struct Finished {
    std::vector<std::pair<std::shared_ptr<const Receiver>, AnalysedFrame>> frames;
    BatchTimings timings;

    void deliver(std::size_t index);
  };
  // Both are called on the scheduler's thread, which does nothing more after a failure.
  struct Outlets {
    std::function<void(Finished)> finished;
    std::function<void(const Error&)> failed;
  };

  // A batch closes when it is full, or its oldest picture has waited `batch_wait`.
  BatchScheduler(Device& device, Seconds batch_wait, Outlets outlets);
  // Finishes the batches in flight, and drops what waits.
  ~BatchScheduler();

  std::shared_ptr<Lane> open(Receiver receiver, int priority = 0);
  void set_priority(const std::shared_ptr<Lane>& lane, int priority);
  // Never blocks: a full lane drops its oldest picture. A closed one ignores it.
  void push(const std::shared_ptr<Lane>& lane, DecodedFrame frame);
  // Drops a picture that waits in this memory at a lower priority than this lane's. False if there is none.
  bool make_room(const std::shared_ptr<Lane>& lane, Memory memory);
  // Drops what waits. The lane's model goes back to the device after its last batch.
  void close(const std::shared_ptr<Lane>& lane);

  // For how long it has had nothing to do, in all.
  Seconds idle() const;

 private:
  struct Picture;
  struct Job;
  using Batch = std::vector<Job>;
  // The open lanes of one priority.
  struct Tier {
    std::size_t lanes = 0;
    std::deque<std::shared_ptr<Lane>> ready;  // those with pictures, longest waiting first
  };

  void run();
  bool step();
  // These expect the mutex to be held.
  Instant deadline() const;
  Batch gather();
  void join_tier(const std::shared_ptr<Lane>& lane);
  void leave_tier(const std::shared_ptr<Lane>& lane);

  void give_models(Batch& batch);
  void start(Batch batch);
  void submit(Batch batch);
  void collect();

  Device& device_;
  const BatchLimits limits_;
  const Instant::duration batch_wait_;
  const Outlets outlets_;
  // The thread's.
  std::deque<Batch> in_flight_;
  std::vector<FrameJob> jobs_;
  // Of the latest batches, the older the less.
  double recent_pixels_ = 0;
  Seconds recent_time_{};

  mutable std::mutex mutex_;  // before a pipeline's; the device is never called under it
  std::condition_variable changed_;
  std::map<int, Tier, std::greater<>> tiers_;
  std::vector<std::shared_ptr<Lane>> closed_;
  bool backlog_ = false;  // a picture could not go with the last batch, or has another waiting behind it
  bool stopping_ = false;
  Seconds idle_{};
  std::optional<Instant> idle_since_;
  std::jthread thread_;
};

}  // namespace ocelli
