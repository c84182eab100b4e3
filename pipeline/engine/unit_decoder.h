#pragma once

#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "pipeline/base/worker_pool.h"
#include "pipeline/decode/routed_decoder.h"
#include "pipeline/engine/camera.h"
#include "pipeline/engine/scheduler.h"
#include "pipeline/engine/unit_queue.h"

namespace ocelli {

// Takes one camera's units, one at a time, through its decoder and into its lane of the scheduler. It does so
// in steps, between which the hardware works while the thread serves other cameras. None throws, and one
// thread does all those of a unit.
class UnitDecoder {
 public:
  struct Outcome {
    Seconds took{};  // in software on a core, in hardware inside the decoder
    std::optional<Error> failure;
  };

  // They all outlive it.
  UnitDecoder(RoutedDecoder& decoder, Camera& camera, Scheduler& scheduler,
              const std::shared_ptr<Scheduler::Lane>& lane)
      : decoder_(decoder), camera_(camera), scheduler_(scheduler), lane_(lane) {}

  // `gate` is asked first, and may throw. The pictures of a `stale` unit are not analysed.
  void start(QueuedUnit unit, bool stale, const std::function<bool(const AccessUnit&)>& gate);
  // After the last, the pictures are with the scheduler.
  WorkerPool::Step advance();
  Outcome take_outcome() { return std::exchange(outcome_, {}); }

 private:
  struct Copy {
    FrameSlot slot;
    FrameTicket ticket;
  };

  template <typename Work>
  void attempt(const Work& work);
  bool must_wait();
  void copy_pictures();
  void hand_over();
  RoutedDecoder::PictureHandler copier();
  Seconds clock() const;

  RoutedDecoder& decoder_;
  Camera& camera_;
  Scheduler& scheduler_;
  const std::shared_ptr<Scheduler::Lane>& lane_;
  std::uint64_t connection_ = 0;  // of the latest unit

  // Of the unit under way.
  QueuedUnit unit_;
  bool stale_ = false;
  bool copying_ = false;
  bool in_hardware_ = false;
  Seconds began_{};
  std::vector<Copy> copies_;
  Outcome outcome_;
};

}  // namespace ocelli
