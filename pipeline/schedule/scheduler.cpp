#include "pipeline/schedule/scheduler.h"

#include <pthread.h>

#include <algorithm>
#include <utility>

namespace ocelli {
namespace {

// Below this, the launches of a second batch cost more than overlapping its upload saves.
constexpr std::size_t split_from_bytes = std::size_t{4} << 20;

}  // namespace

struct Scheduler::Picture {
  FrameSlot slot;
  FrameTicket ticket;
  Instant ready;

  ModelShape shape() const { return ModelShape::of(slot.view().layout.size, *ticket.settings); }
};

struct Scheduler::Lane {
  std::shared_ptr<const Receiver> receiver;
  // Under the scheduler's mutex.
  std::deque<Picture> pictures;
  bool closed = false;
  // The scheduler's thread's. Batches in flight share the model.
  std::shared_ptr<Model> model;
  std::uint64_t model_connection = 0;
};

struct Scheduler::Job {
  std::shared_ptr<Lane> lane;
  Picture picture;
  std::shared_ptr<Model> model;
  bool first_of_model = false;
};

void Scheduler::Finished::deliver() {
  for (auto& [receiver, frame] : frames) receiver->analysed(std::move(frame));
}

Scheduler::Scheduler(Device& device, Seconds batch_wait, Outlets outlets)
    : device_(device),
      limits_(device.limits()),
      batch_wait_(std::chrono::duration_cast<Instant::duration>(batch_wait)),
      outlets_(std::move(outlets)),
      thread_([this] { run(); }) {
  pthread_setname_np(thread_.native_handle(), "scheduler");
}

Scheduler::~Scheduler() {
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  changed_.notify_one();
}

std::shared_ptr<Scheduler::Lane> Scheduler::open(Receiver receiver) {
  const std::lock_guard lock(mutex_);
  ++open_lanes_;
  return std::make_shared<Lane>(Lane{.receiver = std::make_shared<Receiver>(std::move(receiver))});
}

void Scheduler::push(const std::shared_ptr<Lane>& lane, FrameSlot slot, FrameTicket ticket) {
  const std::lock_guard lock(mutex_);
  if (lane->closed) return;
  const Instant before = deadline();
  if (lane->pictures.empty()) {
    ready_.push_back(lane);
  } else {
    backlog_ = true;
  }
  if (lane->pictures.size() == max_waiting_pictures) {
    lane->pictures.pop_front();
    lane->receiver->dropped(DropReason::analysis_queue);
  }
  lane->pictures.push_back({std::move(slot), std::move(ticket), std::chrono::steady_clock::now()});
  if (deadline() < before) changed_.notify_one();
}

void Scheduler::close(const std::shared_ptr<Lane>& lane) {
  const std::lock_guard lock(mutex_);
  if (std::exchange(lane->closed, true)) return;
  lane->pictures.clear();
  std::erase(ready_, lane);
  closed_.push_back(lane);
  --open_lanes_;
  changed_.notify_one();
}

void Scheduler::run() {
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
bool Scheduler::step() {
  while (!in_flight_.empty() && (std::ssize(in_flight_) == limits_.in_flight || device_.finished()))
    collect();

  std::unique_lock lock(mutex_);
  const auto due = [this] { return deadline() <= std::chrono::steady_clock::now(); };
  while (in_flight_.empty() && !stopping_ && closed_.empty() && !due()) changed_.wait_until(lock, deadline());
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

Instant Scheduler::deadline() const {
  if (ready_.empty()) return Instant::max();
  const bool full = ready_.size() == open_lanes_ || std::ssize(ready_) >= limits_.frames;
  return backlog_ || full ? Instant{} : ready_.front()->pictures.front().ready + batch_wait_;
}

Scheduler::Batch Scheduler::gather() {
  Batch batch;
  std::int64_t pixels = 0;
  // A lane with more pictures goes to the back, past where this batch ends.
  for (auto lanes = std::min<std::ptrdiff_t>(std::ssize(ready_), limits_.frames); lanes > 0; --lanes) {
    const std::shared_ptr<Lane> lane = ready_.front();
    pixels += batch_pixels(lane->pictures.front().shape());
    if (pixels > limits_.pixels && !batch.empty()) break;
    batch.push_back({lane, std::move(lane->pictures.front())});
    lane->pictures.pop_front();
    ready_.pop_front();
    if (!lane->pictures.empty()) ready_.push_back(lane);
  }
  backlog_ = !ready_.empty();
  return batch;
}

// A camera for whose model there is no memory loses its frame; the others do not notice.
void Scheduler::give_models(Batch& batch) {
  for (Job& job : batch) {
    Lane& lane = *job.lane;
    const ModelShape shape = job.picture.shape();
    const std::uint64_t connection = job.picture.ticket.connection;
    job.first_of_model = !lane.model || lane.model->shape() != shape || lane.model_connection != connection;
    if (job.first_of_model) {
      lane.model = nullptr;
      lane.model_connection = connection;
      try {
        lane.model = device_.create_model(shape);
      } catch (const Error& error) {
        if (error.code() != ErrorCode::resource_exhausted) throw;
        lane.receiver->dropped(DropReason::device_memory);
      }
    }
    job.model = lane.model;
  }
  std::erase_if(batch, [](const Job& job) { return !job.model; });
}

// A GPU would idle while a whole batch uploads, so a large one goes as two: the first computes under the
// second's copy.
void Scheduler::start(Batch batch) {
  std::size_t upload_bytes = 0;
  for (const Job& job : batch) {
    const MutableFrameView frame = job.picture.slot.view();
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

void Scheduler::submit(Batch batch) {
  std::vector<FrameJob> jobs;
  jobs.reserve(batch.size());
  for (const Job& job : in_flight_.emplace_back(std::move(batch))) {
    const FrameTicket& ticket = job.picture.ticket;
    jobs.push_back(
        {job.model.get(), ticket.settings.get(), job.picture.slot.view(), ticket.offset, ticket.pictures});
  }
  device_.submit(jobs, Scope::whole_analysis);
}

void Scheduler::collect() {
  BatchResult result;
  device_.collect(result);
  Finished finished{.timings = result.timings};
  finished.frames.reserve(result.frames.size());
  for (auto frame = result.frames.begin(); Job & job : in_flight_.front()) {
    finished.frames.emplace_back(job.lane->receiver,
                                 AnalysedFrame{std::move(job.picture.ticket), job.model->shape(),
                                               job.first_of_model, std::move(*frame++)});
  }
  in_flight_.pop_front();
  outlets_.finished(std::move(finished));
}

}  // namespace ocelli
