#pragma once

#include <memory>
#include <mutex>

#include "pipeline/capture/capture.h"
#include "pipeline/decode/routed_decoder.h"
#include "pipeline/schedule/camera.h"
#include "pipeline/schedule/scheduler.h"
#include "pipeline/schedule/unit_queue.h"
#include "pipeline/schedule/worker_pool.h"

namespace ocelli {

// What all of an engine's feeds share.
struct FeedContext {
  Device& device;
  Scheduler& scheduler;
  WorkerPool& opener;  // one thread: opening and closing decoders is slow, and must hold up no running camera
  WorkerPool& hardware;
  WorkerPool& software;
  std::function<void(const Error&)> device_failed;
  const StreamGate& gate;
};

// Takes one camera's access units from its capture, through a decoder on the pools, to the scheduler. It has
// at most one task in the pools, which decodes one unit and posts the next, so cameras take turns.
class Feed : public CaptureListener, public std::enable_shared_from_this<Feed> {
 public:
  Feed(const FeedContext& context, std::shared_ptr<Camera> camera, DecoderChoice choice);

  // Call it after the capture has ended. Returns at once; the decoder is closed later.
  void close();

  void on_state(CameraState state, const std::string& reason) override;
  void on_unit(AccessUnit unit) override;
  void on_damaged_unit() override;

 private:
  // These expect the mutex to be held.
  void post_next();
  void count_discarded(std::size_t units, DropReason reason);
  void recover(const Error& error);

  void decode_next(bool may_open);
  bool pass_gate();
  void decode(const QueuedUnit& next, bool stale);

  const FeedContext& context_;
  const std::shared_ptr<Camera> camera_;
  const DecoderChoice choice_;
  const std::shared_ptr<Scheduler::Lane> lane_;
  // The posted task's.
  RoutedDecoder decoder_;
  std::uint64_t decoded_connection_ = 0;

  std::mutex mutex_;  // before the scheduler's and the camera's; never held while decoding
  UnitQueue queue_;
  bool posted_ = false;
  bool closed_ = false;
  bool opening_ = false;
  std::size_t stale_units_ =
      0;                   // how many more may be decoded without being analysed, to catch up after opening
  bool captured_ = false;  // the capture is streaming
  std::optional<Instant> retry_;  // while no decoder takes the stream: when to try again
};

}  // namespace ocelli
