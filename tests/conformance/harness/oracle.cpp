#include "tests/conformance/harness/oracle.h"

#include <fmt/core.h>

#include <opencv2/imgproc.hpp>
#include <opencv2/video/background_segm.hpp>

#include "tests/conformance/harness/mat.h"
#include "tests/support/reference/adaptive.h"
#include "tests/support/reference/blobs.h"
#include "tests/support/reference/block_stats.h"
#include "tests/support/reference/morphology.h"
#include "tests/support/reference/shrink.h"
#include "vision/areas.h"
#include "vision/robust/zone_limits.h"

namespace ocelli::testing {
namespace {

// Shadows are gray, so they stay unset.
BitPlane white_pixels(const cv::Mat& marks) {
  BitPlane plane({marks.cols, marks.rows});
  for (int y = 0; y < marks.rows; ++y) {
    const std::uint8_t* row = marks.ptr(y);
    for (int x = 0; x < marks.cols; ++x) {
      if (row[x] == 255) plane.set(x, y);
    }
  }
  return plane;
}

cv::Mat opencv_kernel(const FilterSettings& filter) {
  cv::Mat kernel;
  if (filter.kind == FilterKind::custom) {
    for (const auto& row : filter.rows) kernel.push_back(cv::Mat(row).reshape(1, 1));
    return kernel;
  }
  const cv::Mat taps = filter.kind == FilterKind::box
                           ? cv::Mat(filter.size, 1, CV_64F, cv::Scalar(1.0 / filter.size))
                           : cv::getGaussianKernel(filter.size, filter.sigma);
  return taps * taps.t();
}

Image shrunk_and_filtered(const Take& take) {
  const int factor = shrink_factor(take.frame->layout().size, take.settings.max_side);
  Image image = factor == 1 ? *take.frame : reference::shrink(take.frame->view(), factor);
  if (take.settings.filter.kind != FilterKind::none) {
    cv::filter2D(luma_of(image).clone(), luma_of(image), CV_8U, opencv_kernel(take.settings.filter));
  }
  return image;
}

BitPlane canny(const Image& analysed, const EdgeSettings& settings) {
  cv::Mat edges;
  cv::Canny(luma_of(analysed), edges, settings.low, settings.high, 3, settings.l2_gradient);
  return white_pixels(edges);
}

void configure(cv::BackgroundSubtractorMOG2& model, const Mog2Settings& settings) {
  model.setHistory(settings.history);
  model.setBackgroundRatio(settings.background_ratio);
  model.setComplexityReductionThreshold(settings.complexity_reduction);
  model.setVarInit(settings.var_init);
  model.setVarMin(settings.var_min);
  model.setVarMax(settings.var_max);
  model.setVarThreshold(settings.var_threshold);
  model.setVarThresholdGen(settings.var_threshold_gen);
  model.setDetectShadows(settings.detect_shadows);
  model.setShadowThreshold(settings.shadow_threshold);
}

BitPlane outside(const std::vector<Polygon>& areas, BitPlane mask) {
  const BitPlane inside = rasterize(areas, mask.size());
  for (std::size_t i = 0; i < inside.words().size(); ++i) mask.words()[i] &= ~inside.words()[i];
  return mask;
}

FrameResult figures(const BitPlane& mask, const BitPlane& edges, const MotionSettings& motion) {
  FrameResult result{.blobs = reference::blobs(mask, min_blob_pixels(motion, mask.size())),
                     .foreground_pixels = mask.count(),
                     .edge_pixels = edges.count()};
  result.blob_count = static_cast<int>(result.blobs.size());
  result.blobs.resize(std::min(result.blob_count, max_blobs));
  return result;
}

// The device's own picture, unless it is absent or of a size that the next stage could not take.
const Image& preferring(const Image& got, const Image& wanted) {
  return got.layout() == wanted.layout() ? got : wanted;
}

const BitPlane& preferring(const BitPlane& got, const BitPlane& wanted) {
  return got.size() == wanted.size() ? got : wanted;
}

template <typename Picture>
const Picture& if_asked(bool asked, const Picture& picture) {
  static const Picture absent;
  return asked ? picture : absent;
}

}  // namespace

std::string Oracle::judge(const Take& take, const FrameResult& result) {
  ++takes_;
  const bool whole = take.scope == Scope::whole_analysis;
  const PictureRequest asked = whole ? take.pictures : PictureRequest{};
  const Pictures none;
  const Pictures& got = result.pictures ? *result.pictures : none;
  Differences found;
  found.compare("the presence of pictures", result.pictures != nullptr, asked.any());
  found.compare("source", got.source, if_asked(asked.source, *take.frame));
  found.compare("thumbnail", got.thumbnail,
                asked.thumbnail ? reference::thumbnail(take.frame->view()) : Image());

  const Image wanted_analysed = shrunk_and_filtered(take);
  const int tolerance = take.settings.filter.kind == FilterKind::none ? 0 : 1;
  found.compare("analysed", got.analysed, if_asked(asked.analysed, wanted_analysed), tolerance);
  const Image& analysed = preferring(got.analysed, wanted_analysed);

  const BitPlane cleaned = reference::clean(foreground(take, analysed), take.settings.morphology);
  const BitPlane mask = outside(take.settings.ignore, outside(take.settings.privacy, cleaned));
  found.compare("the presence of block statistics", result.block_stats != nullptr, whole && take.block_stats);
  if (!whole) {
    found.compare_figures(result, {});
    return found.text();
  }
  if (mog2_ && got.mask.size() == mask.size()) {
    tally_mog2(got.mask, mask);
  } else {
    found.compare("mask", got.mask, if_asked(asked.mask, mask));
  }
  const BitPlane edges = canny(analysed, take.settings.edges);
  found.compare("edges", got.edges, if_asked(asked.edges, edges));
  const BitPlane& final_mask = preferring(got.mask, mask);
  const BitPlane& final_edges = preferring(got.edges, edges);
  found.compare_figures(result, figures(final_mask, final_edges, take.settings.motion));
  if (result.block_stats) {
    const int factor = shrink_factor(take.frame->layout().size, take.settings.max_side);
    found.compare(*result.block_stats, reference::take_block_stats(take.frame->view(), factor,
                                                                   analysed.view(), final_edges, final_mask));
  }
  return found.text();
}

std::string Oracle::judge_mog2() const {
  constexpr std::int64_t pixels_per_difference = 10'000;
  if (mog2_differing_ * pixels_per_difference <= mog2_pixels_) return "";
  return fmt::format("  {} of {} mask pixels differ from OpenCV's, more than 0.01%; first in {}",
                     mog2_differing_, mog2_pixels_, mog2_first_difference_);
}

BitPlane Oracle::foreground(const Take& take, const Image& analysed) {
  const BackgroundSettings& settings = take.settings.background;
  if (settings.model == BackgroundModel::mog2) {
    if (!mog2_) mog2_ = cv::createBackgroundSubtractorMOG2();
    configure(*mog2_, settings.mog2);
    cv::Mat marks;
    mog2_->apply(luma_of(analysed), marks);
    return white_pixels(marks);
  }
  if (!model_) model_ = std::make_unique<Model>(ModelShape{});
  const ModelAge& age = model_->advance(take.time);
  if (settings.model == BackgroundModel::robust) {
    if (!robust_) robust_.emplace(analysed.layout().size);
    // Worked out afresh, so that a device that keeps stale limits differs.
    robust::ZoneLimits zones;
    const bool zoned = zones.update(take.settings, analysed.layout().size);
    return robust_->learn(analysed.view(),
                          robust::step_for(settings.robust, age, zoned ? zones.cells().data() : nullptr));
  }
  adaptive_.resize(analysed.layout().size.pixels());
  return reference::adaptive_mask(analysed.view(), adaptive::step_for(settings.adaptive, age), adaptive_);
}

void Oracle::tally_mog2(const BitPlane& got, const BitPlane& wanted) {
  const std::int64_t differing = count_differing(got, wanted);
  if (differing > 0 && mog2_differing_ == 0) {
    Differences first;
    first.compare("mask", got, wanted);
    mog2_first_difference_ = fmt::format("take {}:\n{}", takes_ - 1, first.text());
  }
  mog2_differing_ += differing;
  mog2_pixels_ += wanted.size().pixels();
}

}  // namespace ocelli::testing
