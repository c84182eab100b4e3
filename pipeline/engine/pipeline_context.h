#pragma once

#include <atomic>
#include <future>
#include <memory>
#include <mutex>
#include <semaphore>

#include "pipeline/base/worker_pool.h"
#include "pipeline/engine/batch_scheduler.h"
#include "pipeline/engine/camera_load.h"
#include "pipeline/engine/engine_options.h"
#include "pipeline/engine/look_scheduler.h"
#include "pipeline/engine/opening_rush.h"
#include "vision/cpu_time.h"

namespace ocelli {

// The threads that all the camera pipelines of one device share. Any thread may call it.
class PipelineContext {
 public:
  enum class Sources { live, waiting };

  PipelineContext(Device& device, EngineListener& listener, EngineOptions options,
                  Sources sources = Sources::live);
  // Close every pipeline first. Waits for their decoders to be closed and their last events to be reported.
  ~PipelineContext();

  Device& device() const { return device_; }
  EngineListener& listener() const { return listener_; }
  const EngineOptions& options() const { return options_; }

  // One thread, on which the gate is asked.
  WorkerPool& gatekeeper() { return gatekeeper_; }
  // Opening and closing a hardware decoder is slow, and must hold up no running camera. Nor must it hold up a
  // stream that only joins a shared decoder, or goes to software.
  WorkerPool& opening_pool(DecodeRoute route);
  WorkerPool& decoding_pool(DecodeRoute route) { return in_hardware(route) ? hardware_ : *software_; }
  // Whether a camera waits for a hardware decoder, beside those that are getting theirs.
  bool decoders_awaited() const { return opener_.has_waiting() || joiners_.has_waiting(); }
  OpeningRush& rush() { return rush_; }
  BatchScheduler& scheduler() { return scheduler_; }
  // Null on a device without a detector.
  LookScheduler* looks() const { return looks_.get(); }
  // One thread, on which a task runs between two batches' reports.
  WorkerPool& reporter() { return reporter_; }

  // Whoever has a decoder left to close holds one of these, which await_decoders() waits for. After that
  // there are no more.
  std::shared_ptr<void> decoder_token() const { return decoder_token_; }
  void await_decoders();
  // The cameras are about to be closed for good.
  void begin_ending() { leaving_decoders_ = options_.leave_decoders_at_end; }
  // Closes it, which may be slow, unless it is left to the end of the process.
  void dispose(std::unique_ptr<Decoder> decoder) const;

  // Tells the listener, the first time.
  void fail(const Error& error);
  void count(const TrackCounts& more);
  // Only the totals since the start: batches, frames, looks, tracks and timings. And whether there is a rush.
  EngineStatus totals() const;
  // Since the last call. One thread at a time.
  DeviceLoad take_load(Instant now);

 private:
  // About a second of batches. Past it the scheduler waits for the listener, and cameras drop frames.
  static constexpr int max_unreported_batches = 256;

  struct Reading {
    Instant time = Instant::clock::now();
    Seconds idle{};
    BatchTimings timings;
    Seconds looking{};
    Seconds cpu = process_cpu_time();
  };

  void report(BatchScheduler::Finished finished);
  void warn_if_kept_waiting(Seconds waited);

  Device& device_;
  EngineListener& listener_;
  const EngineOptions options_;
  std::once_flag failed_;
  std::atomic<bool> leaving_decoders_ = false;
  Instant next_warning_;  // the reporter's
  Reading latest_reading_;
  OpeningRush rush_;
  std::counting_semaphore<> report_room_{max_unreported_batches};
  mutable std::mutex totals_mutex_;  // taken last
  EngineStatus totals_;
  std::shared_ptr<void> decoder_token_;
  std::future<void> decoders_closed_;

  // Each hands work to those above it, and so ends before them. The first also tells the reporter of a
  // failure, and so is stopped before any ends.
  const std::unique_ptr<LookScheduler> looks_;
  WorkerPool report_helpers_;
  WorkerPool reporter_{"report", 1};
  BatchScheduler scheduler_;
  WorkerPool opener_{"open-decoders", 1};
  WorkerPool joiners_;
  WorkerPool gatekeeper_{"gate", 1};
  WorkerPool hardware_;
  const std::shared_ptr<WorkerPool> software_;
};

}  // namespace ocelli
