#include <algorithm>

#include "pipeline/calibration/host_usage.h"
#include "pipeline/calibration/measurements.h"
#include "pipeline/calibration/samples.h"

namespace ocelli {
namespace {

using Clock = std::chrono::steady_clock;

constexpr Seconds main_time{0.2};             // for what every camera pays
constexpr Seconds option_time{0.04};          // for each of the rest
constexpr int warm_up_batches = 2;            // a model's first frames take another path
constexpr std::size_t frames_per_sample = 5;  // as at 25 frames a second
constexpr std::size_t pictures_kept = 12;
// A GPU may be shared, and its pool keeps what it has once taken.
constexpr std::size_t max_model_bytes = std::size_t{2} << 30;

// Frames of one size in the host ring, analysed over and over.
class Bench {
 public:
  Bench(Device& device, Size size) : device_(device), size_(size) {
    const std::vector<Image> pictures = sample_pictures(size, pictures_kept);
    FrameRing& ring = device.ring(Memory::host);
    const FrameLayout layout = pictures.front().layout();
    const std::size_t wanted = std::max(
        pictures.size(), full_batch(ModelShape::of(size, {.background = {BackgroundModel::adaptive}})));
    while (slots_.size() < wanted) {
      auto slot = ring.try_acquire(layout);
      if (!slot) break;
      copy_frame(pictures[slots_.size() % pictures.size()].view(), slot->view());
      slots_.push_back(std::move(*slot));
    }
  }

  double seconds_per_frame(const AnalysisSettings& settings, Seconds time) {
    const ModelShape shape = ModelShape::of(size_, settings);
    std::vector<std::unique_ptr<Model>> models(full_batch(shape));
    for (auto& model : models) model = device_.analyzer().create_model(shape);
    for (int i = 0; i < warm_up_batches; ++i) run_batch(models, settings);

    const Seconds cpu_before = process_cpu_time();
    const auto end = Clock::now() + time;
    Seconds busy{};
    double frames = 0;
    do {
      const BatchTimings& timings = run_batch(models, settings);
      busy += timings.busy;
      frames += static_cast<double>(models.size());
      upload_ += timings[Stage::upload];
      uploaded_bytes_ += static_cast<double>(timings.upload_bytes);
    } while (Clock::now() < end);
    uploaded_pixels_ += frames * static_cast<double>(size_.pixels());
    // CPU time, unlike the time that a batch takes, does not grow when other processes share the cores.
    return (gpu() ? busy : process_cpu_time() - cpu_before).count() / frames;
  }

  LinkCosts link() const {
    if (upload_ <= Seconds::zero()) return {};
    return {uploaded_bytes_ / upload_.count(), uploaded_bytes_ / uploaded_pixels_};
  }

 private:
  bool gpu() const { return device_.info().kind != DeviceKind::cpu; }

  std::size_t full_batch(const ModelShape& shape) const {
    const BatchLimits limits = device_.analyzer().limits();
    const std::size_t memory = std::min(device_.memory().available_bytes / 2, max_model_bytes);
    // The CPU is full once every thread has work.
    const auto most = static_cast<std::int64_t>(gpu() ? memory / device_.analyzer().model_bytes(shape)
                                                      : 2 * static_cast<std::size_t>(device_.info().threads));
    return std::max<std::int64_t>(
        1, std::min({std::int64_t{limits.frames}, limits.pixels / batch_pixels(shape), most}));
  }

  // Each model sees the next picture in every batch, so that there is motion to find.
  const BatchTimings& run_batch(const std::vector<std::unique_ptr<Model>>& models,
                                const AnalysisSettings& settings) {
    ++batches_;
    jobs_.clear();
    for (const auto& model : models) {
      jobs_.push_back({.model = model.get(),
                       .settings = &settings,
                       .frame = slots_[(batches_ + jobs_.size()) % slots_.size()].view(),
                       .time = std::chrono::milliseconds(40 * batches_),
                       .block_stats = (batches_ + jobs_.size()) % frames_per_sample == 0});
    }
    device_.analyzer().submit(jobs_, Scope::whole_analysis);
    device_.analyzer().collect(result_);
    return result_.timings;
  }

  Device& device_;
  Size size_;
  std::vector<FrameSlot> slots_;
  std::vector<FrameJob> jobs_;
  BatchResult result_;
  std::size_t batches_ = 0;
  Seconds upload_{};
  double uploaded_bytes_ = 0;
  double uploaded_pixels_ = 0;
};

AnalysisSettings full_size(BackgroundModel model = BackgroundModel::adaptive) {
  return {.max_side = 0, .background = {model}};
}

// A cross, which no two one-dimensional kernels make.
FilterSettings general_filter(int side) {
  const float weight = 1 / static_cast<float>(2 * side - 1);
  FilterSettings filter{.kind = FilterKind::custom};
  filter.rows.assign(side, std::vector<float>(side, weight / 64));
  for (int i = 0; i < side; ++i) filter.rows[i][side / 2] = filter.rows[side / 2][i] = weight / 2;
  return filter;
}

struct SizeCosts {
  double plain = 0;   // a frame
  double robust = 0;  // likewise
  AnalysisCosts options;
};

SizeCosts measure_options(Device& device, Size size) {
  AnalysisCosts costs;
  Bench bench(device, size);
  const double plain = bench.seconds_per_frame(full_size(), main_time);
  const auto extra = [&](const auto& change, Seconds time = option_time) {
    AnalysisSettings settings = full_size();
    change(settings);
    try {
      device.analyzer().check(settings);
    } catch (const Error& error) {
      if (error.code() != ErrorCode::unsupported) throw;
      return 0.0;  // no camera can have these settings
    }
    return std::max(0.0, bench.seconds_per_frame(settings, time) - plain) /
           static_cast<double>(size.pixels());
  };
  costs.mog2 = extra([](auto& settings) { settings.background.model = BackgroundModel::mog2; }, main_time);
  costs.l2_gradient = extra([](auto& settings) { settings.edges.l2_gradient = true; });
  costs.widest_morphology = extra([](auto& settings) {
    settings.morphology = {MorphologySettings::max_radius, MorphologySettings::max_radius};
  });
  double dearest = 0;  // stands in for a size that was refused, so that sizes short of it are not too cheap
  for (std::size_t i = 0; i < calibrated_filter_sides.size(); ++i) {
    const int side = calibrated_filter_sides.at(i);
    costs.separable_filter.at(i) =
        extra([&](auto& settings) { settings.filter = {FilterKind::gaussian, side}; });
    const double general = extra([&](auto& settings) { settings.filter = general_filter(side); });
    dearest = std::max(dearest, general);
    costs.general_filter.at(i) = general > 0 ? general : dearest;
  }
  return {plain, bench.seconds_per_frame(full_size(BackgroundModel::robust), main_time), costs};
}

// A GPU's small frames leave it partly idle, and an FFT has a cost for each frame.
AnalysisCosts options_through(const AnalysisCosts& small, AnalysisCosts large) {
  for (std::size_t i = 0; i < calibrated_filter_sides.size(); ++i) {
    const auto frame = [i](const AnalysisCosts& costs, Size size) {
      return costs.general_filter.at(i) * static_cast<double>(size.pixels());
    };
    const auto line = LinearCost::through(small_sample, frame(small, small_sample), large_sample,
                                          frame(large, large_sample));
    large.general_filter.at(i) = line.per_pixel;
    large.general_filter_fixed.at(i) = line.fixed;
  }
  return large;
}

}  // namespace

AnalysisMeasurement measure_analysis(Device& device) {
  auto [small, small_robust, costs] = measure_options(device, small_sample);
  // The CPU would take many seconds over this.
  if (device.info().kind != DeviceKind::cpu)
    costs = options_through(costs, measure_options(device, large_sample).options);

  Bench bench(device, large_sample);
  const double large = bench.seconds_per_frame(full_size(), main_time);
  const double large_robust = bench.seconds_per_frame(full_size(BackgroundModel::robust), main_time);
  costs.plain = LinearCost::through(small_sample, small, large_sample, large);
  costs.robust = LinearCost::through(small_sample, small_robust - small, large_sample, large_robust - large);
  // With the default model, for which chroma is shrunk too.
  const AnalysisSettings halved{.max_side = large_sample.width / 2};
  const double unshrunk = costs.seconds(ModelShape::of(large_sample, halved).analysis(), halved);
  costs.shrink = std::max(0.0, bench.seconds_per_frame(halved, main_time) - unshrunk) /
                 static_cast<double>(large_sample.pixels());
  return {costs, bench.link()};
}

}  // namespace ocelli
