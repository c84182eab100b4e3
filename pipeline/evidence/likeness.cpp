#include "pipeline/evidence/likeness.h"

#include <algorithm>
#include <cmath>
#include <opencv2/imgproc.hpp>

#include "pipeline/media/frame_mats.h"
#include "pipeline/scene/annotation.h"
#include "pipeline/scene/privacy.h"

namespace ocelli {
namespace {

constexpr int grid_side = 128;
constexpr double least_contrast = 4;  // the deviation, in gray levels, of a picture that shows anything
constexpr double most_gain = 1.25;    // between the limited and the full range, with room
// Of Pearson's correlation.
constexpr double same_view = 0.8;
constexpr double other_view = 0.4;

Image gray(Size size) {
  return Image({size, PixelFormat::gray});
}

}  // namespace

// The main picture's grid beside ours, and the statistics of the cells that both show.
struct Likeness::Grids {
  cv::Mat main;
  cv::Mat common;
  cv::Scalar main_mean, main_deviation, mean, deviation;
};

Likeness::Likeness(const FrameReport& seen) : source_(seen.shape.source) {
  const int cell = ceil_div(std::max(source_.width, source_.height), grid_side);
  const Size size{ceil_div(source_.width, cell), ceil_div(source_.height, cell)};
  grid_ = visible_ = moving_ = gray(size);
  cv::resize(luma_mat(seen.result.pictures->source.view()), luma_mat(grid_.view()), {size.width, size.height},
             0, 0, cv::INTER_AREA);
  const cv::Mat visible = luma_mat(visible_.view());
  cv::bitwise_not(luma_mat(PrivacyMask(seen.settings->privacy, grid_.layout(), 2).luma()), visible);
  cv::Mat moving = luma_mat(moving_.view());
  for (const Blob& blob : seen.result.blobs) {
    const Box box = scaled(seen.shape.to_source(blob.box), source_, size);
    cv::rectangle(moving, cv::Rect(box.x - 1, box.y - 1, box.width + 2, box.height + 2), 255, cv::FILLED);
  }
  moving &= visible;
  shows_motion_ = cv::countNonZero(moving) > 0;
}

Likeness::Grids Likeness::grids(FrameView main, Framing framing) const {
  const cv::Mat ours = luma_mat(grid_.view());
  main.layout.format = PixelFormat::gray;
  Grids grids;
  cv::resize(luma_mat(reframed(main, framing, {}).view()), grids.main, ours.size(), 0, 0, cv::INTER_AREA);
  const cv::Size shown(static_cast<int>(ours.cols / std::max(framing.width, 1.0)),
                       static_cast<int>(ours.rows / std::max(framing.height, 1.0)));
  const cv::Rect middle({(ours.cols - shown.width + 1) / 2, (ours.rows - shown.height + 1) / 2}, shown);
  grids.common = cv::Mat(ours.size(), CV_8UC1, cv::Scalar(0));
  luma_mat(visible_.view())(middle).copyTo(grids.common(middle));
  cv::meanStdDev(grids.main, grids.main_mean, grids.main_deviation, grids.common);
  cv::meanStdDev(ours, grids.mean, grids.deviation, grids.common);
  return grids;
}

Likeness::View Likeness::view_of(FrameView main) const {
  const std::vector<Framing> framings = framings_differ(source_, main.layout.size)
                                            ? possible_framings(source_, main.layout.size)
                                            : std::vector<Framing>(1);
  std::vector<double> correlations;
  for (const Framing& framing : framings) {
    const Grids pair = grids(main, framing);
    if (std::min(pair.deviation[0], pair.main_deviation[0]) < least_contrast) return {};
    cv::Mat products;
    cv::multiply(pair.main, luma_mat(grid_.view()), products, 1, CV_32F);
    correlations.push_back((cv::mean(products, pair.common)[0] - pair.mean[0] * pair.main_mean[0]) /
                           (pair.deviation[0] * pair.main_deviation[0]));
  }
  const auto best = std::ranges::max_element(correlations);
  if (*best < other_view) return {.unrelated = true};
  if (*best < same_view) return {};
  // In a view that is all sky above and road below, every framing fits.
  const auto rivals =
      std::ranges::count_if(correlations, [&](double each) { return 1 - each <= 2 * (1 - *best); });
  if (rivals > 1) return {.unrelated = false};
  return {framings[best - correlations.begin()], false};
}

double Likeness::difference(FrameView main, Framing framing) const {
  const Grids pair = grids(main, framing);
  const double gain =
      std::clamp(pair.deviation[0] / std::max(pair.main_deviation[0], 1e-3), 1 / most_gain, most_gain);
  cv::Mat differences;
  pair.main.convertTo(differences, CV_8U, gain, pair.mean[0] - gain * pair.main_mean[0]);
  cv::absdiff(differences, luma_mat(grid_.view()), differences);
  return cv::mean(differences, luma_mat(moving_.view()) & pair.common)[0];
}

}  // namespace ocelli
