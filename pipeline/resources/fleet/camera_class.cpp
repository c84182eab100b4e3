#include "pipeline/resources/fleet/camera_class.h"

#include <tuple>

namespace ocelli {
namespace {

// No two cameras are measured at the same bit rate.
std::int64_t rounded_up(std::int64_t bits_per_second) {
  std::int64_t step = 1;
  while (bits_per_second > 100 * step) step *= 10;
  return (bits_per_second + step - 1) / step * step;
}

// A test holds this to the cost model.
Workload priced_part(const Workload& whole) {
  Workload part{.stream = whole.stream, .decoder = whole.decoder, .local = whole.local};
  if (whole.evidence.any()) part.evidence = whole.evidence;
  if (whole.uses_main()) {
    part.main.emplace(whole.kept()).bits_per_second = rounded_up(whole.kept().bits_per_second);
    part.main_local = whole.main_local;
  }
  if (whole.blanks_clips()) part.analysis.privacy.resize(1);
  part.stream.bits_per_second = rounded_up(whole.stream.bits_per_second);
  part.analysis.max_side = whole.analysis.max_side;
  part.analysis.fps = whole.analysis.fps;
  part.analysis.filter = whole.analysis.filter;
  part.analysis.background.model = whole.analysis.background.model;
  part.analysis.edges.l2_gradient = whole.analysis.edges.l2_gradient;
  part.analysis.morphology = whole.analysis.morphology;
  part.analysis.detection.enabled = whole.analysis.detection.enabled;
  part.analysis.detection.fps = whole.analysis.detection.fps;
  return part;
}

auto key_of(const StreamInfo& stream) {
  return std::tie(stream.bits_per_second, stream.size.width, stream.size.height, stream.fps, stream.codec,
                  stream.reference_frames, stream.b_frames, stream.chroma, stream.bit_depth,
                  stream.interlaced);
}

auto key_of(const CameraClass& of) {
  const Workload& workload = of.workload;
  const AnalysisSettings& analysis = workload.analysis;
  return std::tuple_cat(
      key_of(workload.stream), key_of(workload.kept()),
      std::tuple(workload.uses_main(), workload.blanks_clips(), workload.local, workload.main_local),
      std::tie(workload.decoder, workload.evidence, of.guessed, analysis.max_side, analysis.fps,
               analysis.background.model, analysis.edges.l2_gradient, analysis.morphology.open_radius,
               analysis.morphology.close_radius, analysis.filter.kind, analysis.filter.size,
               analysis.filter.rows, analysis.detection.enabled, analysis.detection.fps, of.selector));
}

}  // namespace

bool CameraClasses::Order::operator()(const CameraClass& a, const CameraClass& b) const {
  return key_of(a) < key_of(b);
}

std::shared_ptr<const CameraClass> CameraClasses::of(const Workload& workload, bool guessed,
                                                     const NodeLabels& selector) {
  const CameraClass wanted{last_id_ + 1, priced_part(workload), guessed, selector};
  auto& known = classes_[wanted];
  if (!known) {
    known = std::make_shared<const CameraClass>(wanted);
    ++last_id_;
  }
  return known;
}

void CameraClasses::sweep() {
  std::erase_if(classes_, [](const auto& entry) { return entry.second.use_count() == 1; });
}

}  // namespace ocelli
