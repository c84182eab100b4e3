#pragma once

#include <memory>
#include <mutex>

#include "pipeline/base/worker_pool.h"
#include "pipeline/capture/capture.h"
#include "pipeline/engine/unit_decoder.h"
#include "pipeline/engine/unit_queue.h"

namespace ocelli {

// What all of an engine's feeds share. The engine waits until the last of them has let go of it.
struct FeedContext {
  Device& device;
  const EngineOptions& options;
  Scheduler& scheduler;
  WorkerPool& opener;  // one thread: opening and closing decoders is slow, and must hold up no running camera
  WorkerPool& hardware;
  WorkerPool& software;
  std::function<void(const Error&)> device_failed;
};

// Takes one camera's access units from its capture, through a decoder on the pools, to the scheduler. It has
// at most one task in the pools, which decodes one unit and posts the next, so cameras of a priority take
// turns. Any thread may call it.
class Feed : public CaptureListener, public std::enable_shared_from_this<Feed> {
 public:
  // When every camera stops, none can be held up, and decoders are closed side by side.
  enum class Closing { alone, with_all };

  Feed(std::shared_ptr<const FeedContext> context, std::shared_ptr<Camera> camera, const CameraSpec& spec);

  // It must be called, once, after the capture has ended. Returns at once; the decoder is closed later.
  void close(Closing closing);
  void set_priority(int priority);

  // Since the last call. Empty unless the camera streams and has a decoder.
  std::optional<CameraLoad> take_load();
  void grant(const Grant& grant);

  void on_state(CameraState state, const std::string& reason) override;
  void on_unit(AccessUnit unit) override;
  void on_damaged_unit() override;

 private:
  // These expect the mutex to be held.
  void post_next();
  void post_closing();
  WorkerPool& running_pool() const;
  bool sheds(const AccessUnit& unit);
  void count_discarded(std::size_t units, DropReason reason);
  void recover(const Error& error);

  bool start_next(bool may_open);
  void conclude(bool may_open);
  bool pass_gate(const AccessUnit& keyframe);

  const std::shared_ptr<const FeedContext> context_;
  const std::shared_ptr<Camera> camera_;
  const DecoderChoice choice_;
  const std::shared_ptr<Scheduler::Lane> lane_;
  // The posted task's.
  RoutedDecoder decoder_;
  UnitDecoder units_;
  bool prompt_ = false;  // the unit under way did not wait long

  std::mutex mutex_;  // before the scheduler's and the camera's; never held while decoding
  UnitQueue queue_;
  int priority_;
  bool posted_ = false;
  std::optional<Closing> closed_;
  std::shared_ptr<Feed> self_;  // from close() to its last task, so that other tasks need no share in it
  // While a decoder is being opened and then catches up, units are decoded without being analysed.
  bool opening_ = false;
  Instant catch_up_by_ = Instant::max();
  bool captured_ = false;         // the capture is streaming
  std::optional<Instant> retry_;  // while no decoder takes the stream: when to try again
  Grant grant_;
  bool thinned_ = false;   // units have been shed since the latest keyframe
  Instant next_keyframe_;  // at keyframes only, none is decoded before this
  StageLoad load_;
  Seconds decoding_{};
};

}  // namespace ocelli
