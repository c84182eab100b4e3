#include "pipeline/engine/batch_scheduler.h"

#include <pthread.h>

#include <algorithm>
#include <ranges>
#include <utility>

namespace ocelli {
namespace {

// Below this, the launches of a second batch cost more than overlapping its upload saves.
constexpr std::size_t split_from_bytes = std::size_t{4} << 20;
// The most that lower priorities add to a batch, since the highest waits for all the batches in flight.
constexpr Seconds lower_tiers_time{0.01};
constexpr double recent_weight = 0.9;

}  // namespace

struct BatchScheduler::Picture : DecodedFrame {
  Instant ready;

  ModelShape shape() const { return ModelShape::of(pixels.view().layout.size, *info.settings); }
};

struct BatchScheduler::Lane {
  std::shared_ptr<const Receiver> receiver;
  // Under the scheduler's mutex.
  std::deque<Picture> pictures;
  int priority = 0;
  bool closed = false;
  // The scheduler's thread's. Batches in flight share the model.
  std::shared_ptr<Model> model;
  std::pair<std::uint64_t, int> model_origin;  // the connection and the background of its frames
  bool lacks_model = false;
};

struct BatchScheduler::Job {
  std::shared_ptr<Lane> lane;
  Picture picture;
  std::shared_ptr<Model> model;
  bool first_of_model = false;
};

void BatchScheduler::Finished::deliver(std::size_t index) {
  auto& [receiver, frame] = frames.at(index);
  receiver->analysed(std::move(frame));
}

BatchScheduler::BatchScheduler(Device& device, Seconds batch_wait, Outlets outlets)
    : device_(device),
      limits_(device.analyzer().limits()),
      batch_wait_(std::chrono::duration_cast<Instant::duration>(batch_wait)),
      outlets_(std::move(outlets)),
      thread_([this] { run(); }) {
  pthread_setname_np(thread_.native_handle(), "scheduler");
}

BatchScheduler::~BatchScheduler() {
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  changed_.notify_one();
}

std::shared_ptr<BatchScheduler::Lane> BatchScheduler::open(Receiver receiver, int priority) {
  auto lane = std::make_shared<Lane>(
      Lane{.receiver = std::make_shared<Receiver>(std::move(receiver)), .priority = priority});
  const std::lock_guard lock(mutex_);
  join_tier(lane);
  return lane;
}

void BatchScheduler::set_priority(const std::shared_ptr<Lane>& lane, int priority) {
  const std::lock_guard lock(mutex_);
  if (lane->closed || lane->priority == priority) return;
  leave_tier(lane);
  lane->priority = priority;
  join_tier(lane);
}

void BatchScheduler::join_tier(const std::shared_ptr<Lane>& lane) {
  Tier& tier = tiers_[lane->priority];
  ++tier.lanes;
  if (!lane->pictures.empty()) tier.ready.push_back(lane);
}

void BatchScheduler::leave_tier(const std::shared_ptr<Lane>& lane) {
  Tier& tier = tiers_.at(lane->priority);
  std::erase(tier.ready, lane);
  if (--tier.lanes == 0) tiers_.erase(lane->priority);
}

void BatchScheduler::push(const std::shared_ptr<Lane>& lane, DecodedFrame frame) {
  const std::lock_guard lock(mutex_);
  if (lane->closed) return;
  const Instant before = deadline();
  if (lane->pictures.empty()) {
    tiers_.at(lane->priority).ready.push_back(lane);
  } else {
    backlog_ = true;
  }
  if (lane->pictures.size() == max_waiting_pictures) {
    lane->pictures.pop_front();
    lane->receiver->dropped(DropReason::analysis_queue);
  }
  lane->pictures.push_back({std::move(frame), std::chrono::steady_clock::now()});
  if (deadline() < before) changed_.notify_one();
}

bool BatchScheduler::make_room(const std::shared_ptr<Lane>& lane, Memory memory) {
  const auto in_ring = [&](const std::shared_ptr<Lane>& other) {
    return other->pictures.front().pixels.view().memory == memory;
  };
  const std::lock_guard lock(mutex_);
  for (auto& [priority, tier] : std::views::reverse(tiers_)) {
    if (priority >= lane->priority) break;
    const auto found = std::ranges::find_if(tier.ready, in_ring);
    if (found == tier.ready.end()) continue;
    Lane& loser = **found;
    loser.pictures.pop_front();
    loser.receiver->dropped(DropReason::frame_ring);
    if (loser.pictures.empty()) tier.ready.erase(found);
    return true;
  }
  return false;
}

void BatchScheduler::close(const std::shared_ptr<Lane>& lane) {
  const std::lock_guard lock(mutex_);
  if (std::exchange(lane->closed, true)) return;
  leave_tier(lane);
  lane->pictures.clear();
  closed_.push_back(lane);
  changed_.notify_one();
}

Seconds BatchScheduler::idle() const {
  const std::lock_guard lock(mutex_);
  return idle_since_ ? idle_ + Seconds(std::chrono::steady_clock::now() - *idle_since_) : idle_;
}

void BatchScheduler::run() {
  try {
    while (step()) continue;
    while (!in_flight_.empty()) collect();
  } catch (const Error& error) {
    outlets_.failed(error);
  } catch (const std::exception& error) {
    outlets_.failed(Error(ErrorCode::internal, error.what()));
  }
}

// Starts a batch if one is due, and otherwise waits for the device or for pictures. False once it is to stop.
bool BatchScheduler::step() {
  while (!in_flight_.empty() &&
         (std::ssize(in_flight_) == limits_.in_flight || device_.analyzer().finished()))
    collect();

  std::unique_lock lock(mutex_);
  const auto due = [this] { return deadline() <= std::chrono::steady_clock::now(); };
  while (in_flight_.empty() && !stopping_ && closed_.empty() && !due()) {
    const Instant since = idle_since_.emplace(std::chrono::steady_clock::now());
    changed_.wait_until(lock, deadline());
    idle_ += std::chrono::steady_clock::now() - since;
    idle_since_.reset();
  }
  const bool stopping = stopping_;
  const auto closed = std::exchange(closed_, {});
  Batch batch = due() && !stopping ? gather() : Batch{};
  lock.unlock();

  for (const auto& lane : closed) lane->model = nullptr;
  give_models(batch);
  if (!batch.empty()) {
    start(std::move(batch));
  } else if (!in_flight_.empty()) {
    collect();
  }
  return !stopping;
}

Instant BatchScheduler::deadline() const {
  Instant oldest = Instant::max();
  std::ptrdiff_t ready = 0;
  bool all_ready = true;
  for (const auto& [priority, tier] : tiers_) {
    ready += std::ssize(tier.ready);
    all_ready = all_ready && tier.ready.size() == tier.lanes;
    if (!tier.ready.empty()) oldest = std::min(oldest, tier.ready.front()->pictures.front().ready);
  }
  if (ready == 0) return Instant::max();
  return backlog_ || all_ready || ready >= limits_.frames ? Instant{} : oldest + batch_wait_;
}

BatchScheduler::Batch BatchScheduler::gather() {
  Batch batch;
  auto room = static_cast<double>(limits_.pixels);
  const auto take_from = [&](Tier& tier) {
    // A lane with more pictures goes to the back, past where this batch ends.
    for (std::size_t lanes = tier.ready.size(); lanes > 0 && std::ssize(batch) < limits_.frames; --lanes) {
      room -= static_cast<double>(batch_pixels(tier.ready.front()->pictures.front().shape()));
      if (room < 0 && !batch.empty()) break;
      std::shared_ptr<Lane> lane = std::move(tier.ready.front());
      tier.ready.pop_front();
      batch.push_back({lane, std::move(lane->pictures.front())});
      lane->pictures.pop_front();
      if (!lane->pictures.empty()) tier.ready.push_back(std::move(lane));
    }
  };
  backlog_ = false;
  for (auto tier = tiers_.begin(); tier != tiers_.end() && !backlog_; ++tier) {
    take_from(tier->second);
    // A camera has one picture in a batch, so it catches up only while batches are short.
    backlog_ = !tier->second.ready.empty();
    if (tier == tiers_.begin() && recent_time_ > Seconds::zero()) {
      room = std::min(room, recent_pixels_ * (lower_tiers_time / recent_time_));
    }
  }
  return batch;
}

// A camera for whose model there is no memory loses its frame; the others do not notice.
void BatchScheduler::give_models(Batch& batch) {
  for (Job& job : batch) {
    Lane& lane = *job.lane;
    const ModelShape shape = job.picture.shape();
    const std::pair origin(job.picture.info.connection, job.picture.info.background);
    job.first_of_model = !lane.model || lane.model->shape() != shape || lane.model_origin != origin;
    if (job.first_of_model) {
      lane.model = nullptr;
      lane.model_origin = origin;
      try {
        lane.model = device_.analyzer().create_model(shape);
        lane.lacks_model = false;
      } catch (const Error& error) {
        if (error.code() != ErrorCode::resource_exhausted) throw;
        if (!std::exchange(lane.lacks_model, true)) lane.receiver->lacks_model(error);
        lane.receiver->dropped(DropReason::device_memory);
      }
    }
    job.model = lane.model;
  }
  std::erase_if(batch, [](const Job& job) { return !job.model; });
}

// A GPU would idle while a whole batch uploads, so a large one goes as two: the first computes under the
// second's copy.
void BatchScheduler::start(Batch batch) {
  std::size_t upload_bytes = 0;
  for (const Job& job : batch) {
    const MutableFrameView frame = job.picture.pixels.view();
    if (frame.memory == Memory::host) upload_bytes += frame.layout.bytes();
  }
  if (device_.info().kind == DeviceKind::cuda && upload_bytes >= split_from_bytes && batch.size() >= 2 &&
      std::ssize(in_flight_) + 2 <= limits_.in_flight) {
    const auto middle = batch.begin() + std::ssize(batch) / 2;
    submit(Batch(std::make_move_iterator(batch.begin()), std::make_move_iterator(middle)));
    batch.erase(batch.begin(), middle);
  }
  submit(std::move(batch));
}

void BatchScheduler::submit(Batch batch) {
  jobs_.clear();
  for (const Job& job : in_flight_.emplace_back(std::move(batch))) {
    const FrameInfo& info = job.picture.info;
    jobs_.push_back({job.model.get(), info.settings.get(), job.picture.pixels.view(), info.offset,
                     info.pictures, info.block_stats != SampleKind::none});
  }
  device_.analyzer().submit(jobs_, Scope::whole_analysis);
}

void BatchScheduler::collect() {
  BatchResult result;
  device_.analyzer().collect(result);
  Finished finished{.timings = result.timings};
  finished.frames.reserve(result.frames.size());
  recent_time_ = recent_weight * recent_time_ + std::max(result.timings.busy, result.timings[Stage::upload]);
  recent_pixels_ *= recent_weight;
  for (auto frame = result.frames.begin(); Job & job : in_flight_.front()) {
    recent_pixels_ += static_cast<double>(batch_pixels(job.model->shape()));
    FrameSlot kept = job.picture.info.keep_pixels ? std::move(job.picture.pixels) : FrameSlot();
    finished.frames.emplace_back(
        job.lane->receiver, AnalysedFrame{std::move(job.picture.info), job.model->shape(), job.first_of_model,
                                          std::move(*frame++), std::move(kept)});
  }
  in_flight_.pop_front();
  outlets_.finished(std::move(finished));
}

}  // namespace ocelli
