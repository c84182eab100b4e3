#include "service/outputs/evidence/segment_writer.h"

#include <algorithm>
#include <random>
#include <utility>

#include "service/model/convert.h"
#include "service/store/event_log.h"

namespace ocelli {
namespace {

constexpr int disk_threads = 6;  // they mostly wait
// Each kind has its own bound, so that slow encoding costs no other camera its video.
constexpr std::size_t most_waiting_bytes = std::size_t{512} << 20;
constexpr std::chrono::seconds ending_patience{3};

void add_new(std::vector<Polygon>& areas, const std::vector<Polygon>& more) {
  for (const Polygon& area : more) {
    if (std::ranges::count(areas, area) == 0) areas.push_back(area);
  }
}

}  // namespace

SegmentWorkers::SegmentWorkers(EvidenceCatalog& catalog, const EventLog& log, const EvidenceOptions& options)
    : catalog_(catalog),
      log_(log),
      disk_("evidence", disk_threads),
      encoders_("clip-encoders", options.encoders, 1, options.niceness) {}

SegmentWorkers::~SegmentWorkers() {
  std::unique_lock lock(mutex_);
  hurried_ = !idle_.wait_for(lock, ending_patience, [this] { return tasks_ == 0; });
  idle_.wait(lock, [this] { return tasks_ == 0; });
}

SegmentWriter::SegmentWriter(SegmentWorkers& workers, std::string camera, std::shared_ptr<Footage> footage)
    : workers_(workers), camera_(std::move(camera)), footage_(std::move(footage)) {}

void SegmentWriter::post(WorkerPool& pool, std::function<void()> task) {
  {
    const std::lock_guard lock(workers_.mutex_);
    ++workers_.tasks_;
  }
  const std::lock_guard lock(mutex_);
  tasks_.push_back({&pool, std::move(task), Instant::clock::now()});
  if (tasks_.size() == 1) pool.post([self = shared_from_this()] { self->run_next(); });
}

void SegmentWriter::run_next() {
  std::unique_lock lock(mutex_);
  const std::function<void()> task = std::move(tasks_.front().run);
  lock.unlock();
  task();
  lock.lock();
  tasks_.pop_front();
  if (!tasks_.empty()) tasks_.front().pool->post([self = shared_from_this()] { self->run_next(); });
  lock.unlock();
  const std::lock_guard counting(workers_.mutex_);
  if (--workers_.tasks_ == 0) workers_.idle_.notify_all();
}

void SegmentWriter::write(Chunk chunk, std::vector<EvidenceKey> clips, MediaTime to_utc) {
  const bool blanked = chunk.run->blanked;
  std::size_t bytes = 0;
  for (const KeptUnit& kept : chunk.units) bytes += kept.unit.bytes.size();
  std::atomic<std::size_t>& waiting = blanked ? workers_.blanked_bytes_ : workers_.plain_bytes_;
  if (waiting + bytes > most_waiting_bytes) {
    return then([this, run = chunk.run] {
      fail(run, run->blanked ? "too much video waited to be blanked" : "too much video waited for the disk");
    });
  }
  waiting += bytes;
  post(blanked ? workers_.encoders_ : workers_.disk_,
       [this, chunk = std::move(chunk), areas = footage_->privacy(), clips = std::move(clips), to_utc,
        &waiting, bytes]() mutable {
         const auto run = chunk.run;
         try {
           store(std::move(chunk), std::move(areas), clips, to_utc);
         } catch (const std::exception& error) {
           fail(run, error.what());
         }
         waiting -= bytes;
       });
}

SegmentWriter::RunState& SegmentWriter::state_of(const std::shared_ptr<const Run>& run) {
  RunState& state = runs_.at(static_cast<std::size_t>(run->role));
  if (state.run == run) return state;
  std::random_device random;
  state.run = run;
  state.id = std::uint64_t{random()} << 32 | random();
  state.part = state.recovery_us = 0;
  state.entry.reset();
  state.transcoder.reset();
  return state;
}

// An area counts from when it is drawn, also for video that was already on its way.
void SegmentWriter::store(Chunk chunk, std::vector<Polygon> areas, std::span<const EvidenceKey> clips,
                          MediaTime to_utc) {
  const Run& run = *chunk.run;
  RunState& state = state_of(chunk.run);
  add_new(areas, footage_->privacy());
  if (run.blanked) {
    if (workers_.hurried_) throw Error(ErrorCode::unavailable, "the service stopped before it was blanked");
    if (!state.transcoder) state.transcoder.emplace(Codec::h264, run.from);
    const auto place = [&](Size size) { return footage_->placed(areas, run.role, size); };
    chunk.units = state.transcoder->convert(chunk.units, place, chunk.last);
    if (chunk.last) state.transcoder.reset();
  }
  if (chunk.units.empty()) return;
  const std::size_t blanked_areas = run.blanked ? areas.size() : 0;
  add_new(areas, footage_->privacy());
  if (areas.size() > blanked_areas)
    throw Error(ErrorCode::unavailable, "a privacy area was drawn before it was stored");

  if (!state.entry) {
    const auto keyframe =
        std::ranges::find_if(chunk.units, [](const KeptUnit& kept) { return kept.unit.keyframe; });
    if (keyframe == chunk.units.end()) return;
    state.entry = sample_entry(keyframe->unit);
  }
  v1::SegmentIndex index;
  index.set_run(state.id);
  index.set_part(state.part++);
  index.set_stream(run.role == StreamRole::main ? v1::Camera::MAIN : v1::Camera::ANALYZED);
  index.set_keyframe_us(state.keyframe_us);
  index.set_recovery_us(state.recovery_us);
  for (const Polygon& area : areas) *index.add_blanked() = to_message(area);
  const SegmentBytes bytes = make_segment(index, *state.entry, chunk.units, to_utc);
  state.recovery_us = index.recovery_us();
  for (int i = 0; i < index.keyframes_size(); ++i) {
    if (index.keyframes(i)) state.keyframe_us = index.taken_us(i);
  }
  const auto [start_us, end_us] = std::ranges::minmax(index.taken_us());
  workers_.catalog_.store().put(
      {{workers_.log_.newest(), start_us}, EvidenceFormat::segment, end_us, camera_},
      {bytes.head, bytes.samples}, clips);
}

void SegmentWriter::fail(const std::shared_ptr<const Run>& run, const std::string& reason) {
  RunState& state = state_of(run);
  ++state.part;  // so that what follows is not taken to go on from what came before
  state.transcoder.reset();
  state.entry.reset();
  workers_.catalog_.count_loss("video of camera " + camera_, reason);
  const std::lock_guard lock(mutex_);
  failure_ = reason;
  failed_at_ = Instant::clock::now();
}

Seconds SegmentWriter::backlog(Instant now) const {
  const std::lock_guard lock(mutex_);
  return tasks_.empty() ? Seconds{} : Seconds(now - tasks_.front().since);
}

std::string SegmentWriter::failure_since(Instant since) const {
  const std::lock_guard lock(mutex_);
  return failed_at_ >= since ? failure_ : "";
}

}  // namespace ocelli
