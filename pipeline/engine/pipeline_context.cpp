#include "pipeline/engine/pipeline_context.h"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <tuple>
#include <utility>

#include "pipeline/engine/decoding_pools.h"
#include "vision/host.h"

namespace ocelli {
namespace {

// Tracks and tampering take 20 to 50 us a frame, so one thread would limit a GPU to about as many small
// cameras as its decoders do. A large batch is shared out.
constexpr std::size_t frames_per_reporter = 24;
// So is a small one that has waited for this share of the latency budget. Batches do not grow while results
// queue up, so a reporter that had fallen behind would otherwise get no help.
constexpr double behind_share_of_budget = 0.1;
constexpr std::size_t frames_per_reporter_when_behind = 4;
constexpr int max_report_helpers = 3;
// Joining a shared decoder is quick, but its first picture waits for the driver while that opens another.
constexpr int joining_threads = 4;

void add_to(BatchTimings& total, const BatchTimings& batch) {
  for (std::size_t i = 0; i < total.stages.size(); ++i) total.stages.at(i) += batch.stages.at(i);
  total.busy += batch.busy;
  total.upload_overlap += batch.upload_overlap;
  total.upload_bytes += batch.upload_bytes;
}

std::unique_ptr<LookScheduler> look_scheduler(Device& device, PipelineContext::Sources sources,
                                              std::function<void(const Error&)> failed) {
  if (device.detector() == nullptr) return nullptr;
  // On the CPU, looks take the cores that live frames need.
  constexpr int yielding = 10;
  const bool yields = device.info().kind == DeviceKind::cpu && sources == PipelineContext::Sources::live;
  return std::make_unique<LookScheduler>(device, yields ? yielding : 0, std::move(failed));
}

}  // namespace

PipelineContext::PipelineContext(Device& device, EngineListener& listener, EngineOptions options,
                                 Sources sources)
    : device_(device),
      listener_(listener),
      options_(std::move(options)),
      looks_(look_scheduler(device, sources, [this](const Error& error) { fail(error); })),
      report_helpers_("report-helper", std::min(host_threads() - 1, max_report_helpers)),
      scheduler_(device, options_.batch_wait,
                 {.finished = [this](BatchScheduler::Finished batch) { report(std::move(batch)); },
                  .failed = [this](const Error& error) { fail(error); }}),
      joiners_("join-decoders", device.info().decode_engines > 0 ? joining_threads : 0),
      hardware_(hardware_decoding_pool(device.info())),
      software_(software_decoding_pool(device.info(), options_.software_decode_threads)) {
  const auto closed = std::make_shared<std::promise<void>>();
  decoders_closed_ = closed->get_future();
  decoder_token_ = {this, [closed](void*) { closed->set_value(); }};
}

PipelineContext::~PipelineContext() {
  await_decoders();
  if (looks_) looks_->stop();
}

// A camera's tasks go from pool to pool, of which one is shared with other devices, so the end of the pools
// would not wait for them.
void PipelineContext::await_decoders() {
  decoder_token_ = nullptr;
  decoders_closed_.wait();
}

WorkerPool& PipelineContext::opening_pool(DecodeRoute route) {
  if (route == DecodeRoute::software) return *software_;
  return route == DecodeRoute::shared && device_.info().decode_engines > 0 ? joiners_ : opener_;
}

void PipelineContext::dispose(std::unique_ptr<Decoder> decoder) const {
  if (leaving_decoders_) std::ignore = decoder.release();
}

void PipelineContext::fail(const Error& error) {
  std::call_once(failed_, [&] { reporter_.post([this, error] { listener_.on_failure(error); }); });
}

void PipelineContext::count(const TrackCounts& more) {
  if (more.tracks == 0 && more.looked_at == 0 && more.classified == 0) return;
  const std::lock_guard lock(totals_mutex_);
  totals_.tracks.tracks += more.tracks;
  totals_.tracks.looked_at += more.looked_at;
  totals_.tracks.classified += more.classified;
}

EngineStatus PipelineContext::totals() const {
  const LookScheduler::Totals looked = looks_ ? looks_->totals() : LookScheduler::Totals{};
  const bool rush = rush_.disturbs(Instant::clock::now());
  const std::lock_guard lock(totals_mutex_);
  EngineStatus totals = totals_;
  totals.looks = looked.looks;
  totals.look_time = looked.busy;
  totals.rush = rush;
  return totals;
}

DeviceLoad PipelineContext::take_load(Instant now) {
  const EngineStatus all = totals();
  const Reading after{now, scheduler_.idle(), all.timings, all.look_time, process_cpu_time()};
  const Reading before = std::exchange(latest_reading_, after);
  const Seconds interval = after.time - before.time;
  return {.interval = interval,
          .occupied = 1 - (after.idle - before.idle) / interval,
          .busy = (after.timings.busy - before.timings.busy) / interval,
          .uploading = (after.timings[Stage::upload] - before.timings[Stage::upload]) / interval,
          .opening = gatekeeper_.busy() || opener_.busy() || joiners_.busy(),
          .rush = rush_.disturbs(now),
          .looking = (after.looking - before.looking) / interval,
          .process_cores = (after.cpu - before.cpu) / interval};
}

void PipelineContext::report(BatchScheduler::Finished finished) {
  {
    const std::lock_guard lock(totals_mutex_);
    ++totals_.batches;
    totals_.frames += finished.frames.size();
    add_to(totals_.timings, finished.timings);
  }
  report_room_.acquire();
  // A task must be copyable, and a frame's pixels are not.
  const auto batch = std::make_shared<BatchScheduler::Finished>(std::move(finished));
  reporter_.post([this, batch, since = Instant::clock::now()] {
    const Seconds waited = Instant::clock::now() - since;
    warn_if_kept_waiting(waited);
    const bool behind = waited > behind_share_of_budget * options_.latency_budget;
    // A batch has one frame of a camera at most, so each camera's reports stay in order.
    report_helpers_.share(batch->frames.size(),
                          behind ? frames_per_reporter_when_behind : frames_per_reporter,
                          [&](std::size_t i) { batch->deliver(i); });
    listener_.on_batch(static_cast<int>(batch->frames.size()), batch->timings);
    report_room_.release();
  });
}

// No resource accounts for this wait, so nothing else would say why frames are late.
void PipelineContext::warn_if_kept_waiting(Seconds waited) {
  const Instant now = Instant::clock::now();
  if (waited < options_.latency_budget / 2 || now < next_warning_) return;
  next_warning_ = now + std::chrono::seconds(10);
  spdlog::warn("results of {} have waited {:.0f} ms to be tracked and reported", device_.info().id,
               waited.count() * 1e3);
}

}  // namespace ocelli
