#include "pipeline/resources/costs.h"

#include <algorithm>
#include <cmath>

#include "pipeline/media/profile.h"
#include "vision/filter_kernel.h"
#include "vision/model.h"

namespace ocelli {
namespace {

double interpolate(const FilterCosts& costs, int side) {
  const auto& sides = calibrated_filter_sides;
  std::size_t upper = 1;
  while (upper + 1 < sides.size() && sides.at(upper) < side) ++upper;
  const double along =
      static_cast<double>(side - sides.at(upper - 1)) / (sides.at(upper) - sides.at(upper - 1));
  return std::lerp(costs.at(upper - 1), costs.at(upper), std::clamp(along, 0.0, 1.0));
}

LinearCost filter_cost(const AnalysisCosts& costs, const FilterSettings& filter) {
  if (filter.kind == FilterKind::none) return {};
  if (filter.kind != FilterKind::custom) return {0, interpolate(costs.separable_filter, filter.size)};
  const FilterKernel kernel = filter_kernel(filter);
  const int side = std::max(kernel.size.width, kernel.size.height);
  if (kernel.separable()) return {0, interpolate(costs.separable_filter, side)};
  return {interpolate(costs.general_filter_fixed, side), interpolate(costs.general_filter, side)};
}

// 0 up to the default radii, 1 at the widest.
double morphology_share(const MorphologySettings& morphology) {
  const auto radii = [](const MorphologySettings& of) { return of.open_radius + of.close_radius; };
  return std::max(0.0, static_cast<double>(radii(morphology) - radii({})) /
                           (2 * MorphologySettings::max_radius - radii({})));
}

// Beside 4:2:0.
double samples_per_pixel(Chroma chroma) {
  return chroma == Chroma::yuv420 ? 1 : chroma == Chroma::yuv422 ? 4.0 / 3 : 2;
}

// `most_saved` is the share of `plain` that fewer bits can take off.
double frame_seconds(const DecodingCosts& costs, double plain, const Surcharge& extra, double most_saved,
                     const StreamInfo& stream) {
  // Further references alone cost the fetching of their pixels, but no second prediction.
  const double reordering = stream.b_frames ? 1 : costs.plain(stream) ? 0 : 0.5;
  const double shape = (1 + reordering * extra.reordered) * (stream.bit_depth > 8 ? 1 + extra.deep : 1) *
                       samples_per_pixel(stream.chroma);
  const double bits =
      stream.fps > 0 ? static_cast<double>(bit_rate(stream)) / stream.fps - costs.sample_bits.at(stream.size)
                     : 0;
  return plain * shape + std::max(bits * extra.per_bit, -most_saved * plain);
}

}  // namespace

// The hardware reads bits and builds pixels side by side, so with few bits the pixels set its pace.
double DecodingCosts::engine_seconds_of(const StreamInfo& stream) const {
  return frame_seconds(*this, engine_seconds.at(stream.size), engine_extra, 0, stream);
}

double DecodingCosts::cpu_seconds_of(const StreamInfo& stream) const {
  return frame_seconds(*this, cpu_seconds.at(stream.size), cpu_extra, 0.5, stream);
}

LinearCost LinearCost::through(Size small, double small_cost, Size large, double large_cost) {
  const auto large_pixels = static_cast<double>(large.pixels());
  const double cost = std::max(large_cost, 0.0);
  const double slope = (cost - small_cost) / (large_pixels - static_cast<double>(small.pixels()));
  const double per_pixel = std::clamp(slope, 0.0, cost / large_pixels);
  return {std::max(0.0, cost - per_pixel * large_pixels), per_pixel};
}

double AnalysisCosts::seconds(Size source, const AnalysisSettings& settings) const {
  const ModelShape shape = ModelShape::of(source, settings);
  double extra = widest_morphology * morphology_share(settings.morphology);
  if (settings.background.model == BackgroundModel::mog2) extra += mog2;
  if (settings.edges.l2_gradient) extra += l2_gradient;
  const double model = shape.background == BackgroundModel::robust ? robust.at(shape.analysis()) : 0;
  return plain.at(shape.analysis()) + model + filter_cost(*this, settings.filter).at(shape.analysis()) +
         extra * static_cast<double>(shape.analysis().pixels()) +
         (shape.factor > 1 ? shrink * static_cast<double>(source.pixels()) : 0);
}

DecoderCaps stored_caps(const Calibration& calibration) {
  // A calibration that gives a side even to MJPEG, with no hardware for it, never asked the driver, and has
  // the longest side for every codec. Saved reports may hold one. Most GPUs decode H.264 only up to 4096.
  const bool assumed = calibration.hardware_side.at(cost_index(Codec::mjpeg)) > 0 &&
                       !costs_of(calibration.hardware, Codec::mjpeg);
  DecoderCaps caps;
  for (std::size_t i = 0; i < calibrated_codecs.size(); ++i) {
    if (!calibration.hardware.at(i)) continue;
    const Codec codec = calibrated_codecs.at(i);
    const int side = calibration.hardware_side.at(i);
    caps[codec] = CodecCaps::up_to(assumed && codec == Codec::h264 ? std::min(side, 4096) : side);
  }
  return caps;
}

std::size_t cost_index(Codec codec) {
  const auto* const found = std::ranges::find(calibrated_codecs, codec);
  return found == calibrated_codecs.end() ? 0 : found - calibrated_codecs.begin();
}

const std::optional<DecodingCosts>& costs_of(const CodecCosts& costs, Codec codec) {
  return costs.at(cost_index(codec));
}

}  // namespace ocelli
