#pragma once

#include <condition_variable>
#include <functional>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

#include "pipeline/base/failure_log.h"
#include "pipeline/engine/look_allowance.h"
#include "pipeline/engine/look_queue.h"
#include "vision/device.h"
#include "vision/error.h"

namespace ocelli {

// Gathers the cameras' looks into batches, and runs them on a device's detector, with as many threads as keep
// that busy. Every order gets one answer. Any thread may call it, with no lock held that an answer takes.
class LookScheduler {
 public:
  using Lane = std::shared_ptr<LookQueue::Lane>;
  struct Totals {
    LookCounters looks;
    Seconds busy{};
  };

  // A GPU takes as long for one look as for ten in a large batch. This is well within the time to the next
  // frame, before which no answer is needed.
  static constexpr std::chrono::milliseconds batch_wait{8};

  // The device has a detector. `failed` is called on one of the threads, for a device that is lost, or for a
  // look that a source waits for. The threads' nice value is `niceness` above the process's.
  LookScheduler(Device& device, int niceness, std::function<void(const Error&)> failed);
  ~LookScheduler() { stop(); }

  const DetectorInfo& info() const { return detector_.info(); }
  // Whether a frame may stay in this ring until its report, in case it is to be looked at.
  static bool may_keep_frame(const FrameRing& ring);

  // The order has at least one region. The lane's last one has been answered.
  void submit(const Lane& lane, LookOrder order);
  // Answers the lane's order with nothing, unless it is under way.
  void withdraw(const Lane& lane);
  // Misses an order that waits with a frame in this memory. False if there is none.
  bool make_room(Memory memory);
  // As LookAllowance::amount(). Until the first call, there is no limit.
  void allow(double allowance);
  // Finishes what is under way. Every other order, and every later one, is answered with nothing.
  void stop();

  LookCounters counters(const Lane& lane) const;
  Totals totals() const;

 private:
  using Lock = std::unique_lock<std::mutex>;

  void work(int niceness);
  // These expect the mutex to be held. The last two release it meanwhile.
  Instant next_batch() const;
  void run(const std::vector<LookQueue::Look>& looks, Lock& lock, LookQueue::Ended& ended);
  static void answer(LookQueue::Ended& ended, Lock& lock);

  Detector& detector_;
  const std::size_t batch_;
  const std::function<void(const Error&)> failed_;

  mutable std::mutex mutex_;  // only a ring's is taken under it
  std::condition_variable changed_;
  LookQueue queue_;
  LookCredit credit_;
  Seconds busy_{};
  Seconds per_look_{};  // in the latest batch
  FailureLog failures_{"the detector failed, and its looks are missed"};
  bool stopping_ = false;
  std::vector<std::jthread> threads_;
};

}  // namespace ocelli
