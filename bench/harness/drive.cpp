#include "bench/harness/drive.h"

#include <algorithm>
#include <cstdio>

#include "bench/harness/timing.h"
#include "bench/options.h"

namespace ocelli::bench {
namespace {

// A GPU's models get at most this, and half of what is free.
constexpr std::size_t max_state_bytes = std::size_t{8} << 30;

class Driver {
 public:
  Driver(Device& device, const Reel& reel, const Load& load)
      : device_(device),
        reel_(reel),
        load_(load),
        flights_(load.in_flight > 0 ? load.in_flight : device.analyzer().limits().in_flight) {
    validate(load.settings);
    device.analyzer().check(load.settings);
    const ModelShape shape = ModelShape::of(reel.layout().size, load.settings);
    std::int64_t cameras = std::min<std::int64_t>(load.cameras, reel.size());
    if (const DeviceMemory memory = device.memory(); memory.total_bytes > 0) {
      const std::size_t state_bytes = std::min(memory.available_bytes / 2, max_state_bytes);
      cameras =
          std::min(cameras, static_cast<std::int64_t>(state_bytes / device.analyzer().model_bytes(shape)));
    }
    const BatchLimits limits = device.analyzer().limits();
    batch_frames_ = static_cast<int>(
        std::max<std::int64_t>(std::min<std::int64_t>({cameras / load.min_batches, limits.frames,
                                                       limits.pixels / batch_pixels(shape)}),
                               1));
    models_.resize(std::max<std::int64_t>(cameras / batch_frames_, 1) * batch_frames_);
    for (auto& model : models_) model = device.analyzer().create_model(shape);
  }

  // The models must outlive their batches.
  ~Driver() {
    try {
      while (collected_ < submitted_) collect();
    } catch (const Error& error) {
      std::fprintf(stderr, "while draining the device: %s\n", error.what());
    }
  }

  void warm_up() {
    const std::int64_t batches = load_.warm_steps * std::ssize(models_) / batch_frames_;
    while (collected_ < batches) advance();
  }

  // The pipeline stays full from one sample to the next. Batches in flight may finish all at once, so a
  // sample spans whole rounds of them.
  Pace sample(Seconds duration) {
    Pace pace{.cameras = static_cast<int>(models_.size()), .batch_frames = batch_frames_};
    const Instant start = Instant::clock::now();
    double frames = 0;
    while (frames == 0 || pace.seconds < duration.count()) {
      for (std::size_t i = 0; i < flights_.size(); ++i) {
        advance();
        frames += batch_frames_;
        pace.upload_bytes += static_cast<double>(result_.timings.upload_bytes);
        for (std::size_t s = 0; s < stage_names.size(); ++s)
          pace.stage_seconds[s] += result_.timings.stages[s].count();
      }
      pace.seconds = Seconds(Instant::clock::now() - start).count();
    }
    pace.seconds /= frames;
    pace.upload_bytes /= frames;
    for (double& seconds : pace.stage_seconds) seconds /= frames;
    return pace;
  }

 private:
  void advance() {
    while (submitted_ - collected_ < std::ssize(flights_)) submit();
    collect();
  }

  void submit() {
    const std::int64_t step = submitted_ * batch_frames_ / std::ssize(models_);
    const std::int64_t first = submitted_ * batch_frames_ % std::ssize(models_);
    const auto time = std::chrono::round<MediaTime>(Seconds(static_cast<double>(step) / camera_fps));
    std::vector<FrameJob>& jobs = flights_[submitted_ % flights_.size()];
    jobs.clear();
    for (std::int64_t camera = first; camera < first + batch_frames_; ++camera) {
      jobs.push_back({models_[camera].get(), &load_.settings, reel_.frame(camera + step), time});
    }
    if (first == 0 && !load_.intruder.empty())
      jobs.front().frame = load_.intruder[step % load_.intruder.size()];
    device_.analyzer().submit(jobs, load_.scope);
    ++submitted_;
  }

  void collect() {
    ++collected_;
    device_.analyzer().collect(result_);
  }

  Device& device_;
  const Reel& reel_;
  const Load& load_;
  std::vector<std::vector<FrameJob>> flights_;
  std::vector<std::unique_ptr<Model>> models_;
  int batch_frames_ = 1;
  std::int64_t submitted_ = 0;
  std::int64_t collected_ = 0;
  BatchResult result_;
};

}  // namespace

Pace drive(Device& device, const Reel& reel, const Load& load, Seconds cell) {
  Driver driver(device, reel, load);
  driver.warm_up();
  const Instant start = Instant::clock::now();
  std::vector<Pace> samples{driver.sample(cell / samples_per_cell)};
  while (samples.size() < samples_per_cell && Instant::clock::now() - start < cell * longest_cell) {
    samples.push_back(driver.sample(cell / samples_per_cell));
  }

  const auto median_of = [&](const auto& figure) {
    std::vector<double> figures(samples.size());
    std::ranges::transform(samples, figures.begin(), figure);
    return median(figures);
  };
  Pace pace = samples.front();
  pace.seconds = median_of(&Pace::seconds);
  for (std::size_t s = 0; s < stage_names.size(); ++s) {
    pace.stage_seconds[s] = median_of([&](const Pace& sample) { return sample.stage_seconds[s]; });
  }
  return pace;
}

}  // namespace ocelli::bench
