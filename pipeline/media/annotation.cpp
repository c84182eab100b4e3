#include "pipeline/media/annotation.h"

#include <fmt/core.h>

#include <algorithm>
#include <opencv2/imgproc.hpp>

#include "pipeline/media/frame_mats.h"

namespace ocelli {
namespace {

struct Colour {
  int y = 0;
  int u = 128;
  int v = 128;
};
constexpr Colour tint_colour{110, 90, 230};  // red
constexpr Colour box_colour{180, 70, 50};    // green
constexpr Colour caption_ground{16};
constexpr int caption_luma = 235;

void fill(MutableFrameView frame, cv::Rect area, Colour colour) {
  const cv::Mat luma = luma_mat(frame);
  area &= cv::Rect(0, 0, luma.cols, luma.rows);
  if (area.empty()) return;
  luma(area).setTo(colour.y);
  if (frame.layout.format == PixelFormat::gray) return;
  const cv::Point end = area.br();
  const cv::Rect halved(cv::Point(area.x / 2, area.y / 2), cv::Point(ceil_div(end.x, 2), ceil_div(end.y, 2)));
  chroma_mat(frame)(halved).setTo(cv::Scalar(colour.u, colour.v));
}

void tint(MutableFrameView frame, const BitPlane& mask, int factor) {
  const auto blend = [](std::uint8_t& value, int with) {
    value = static_cast<std::uint8_t>((value + with) / 2);
  };
  const int width = std::min(frame.layout.size.width, mask.size().width * factor);
  const int height = std::min(frame.layout.size.height, mask.size().height * factor);
  for (int y = 0; y < height; ++y) {
    const bool has_chroma = frame.layout.format == PixelFormat::nv12 && y % 2 == 0;
    for (int x = 0; x < width; ++x) {
      if (!mask.get(x / factor, y / factor)) continue;
      blend(frame.luma(y)[x], tint_colour.y);
      if (!has_chroma || x % 2 != 0) continue;
      blend(frame.chroma(y / 2)[x], tint_colour.u);
      blend(frame.chroma(y / 2)[x + 1], tint_colour.v);
    }
  }
}

void outline(MutableFrameView frame, Box box) {
  const int line = std::max(2, frame.layout.size.height / 360);
  const cv::Rect outer(box.x - line, box.y - line, box.width + 2 * line, box.height + 2 * line);
  fill(frame, {outer.x, outer.y, outer.width, line}, box_colour);
  fill(frame, {outer.x, box.y + box.height, outer.width, line}, box_colour);
  fill(frame, {outer.x, box.y, line, box.height}, box_colour);
  fill(frame, {box.x + box.width, box.y, line, box.height}, box_colour);
}

void caption(MutableFrameView frame, const std::string& text) {
  constexpr int font = cv::FONT_HERSHEY_SIMPLEX;
  const double scale = std::max(0.35, frame.layout.size.height / 1200.0);
  const int weight = scale < 0.8 ? 1 : 2;
  int margin = 0;
  const cv::Size extent = cv::getTextSize(text, font, scale, weight, &margin);
  fill(frame, {0, 0, extent.width + 2 * margin, extent.height + 2 * margin}, caption_ground);
  cv::Mat luma = luma_mat(frame);
  cv::putText(luma, text, {margin, margin + extent.height}, font, scale, caption_luma, weight, cv::LINE_AA);
}

}  // namespace

void annotate(MutableFrameView frame, const FrameReport& report) {
  if (report.result.pictures) tint(frame, report.result.pictures->mask, report.shape.factor);
  for (const Blob& blob : report.result.blobs) outline(frame, report.shape.to_source(blob.box));
  caption(frame, fmt::format("frame {}  {:.2f} s{}", report.frame, Seconds(report.offset).count(),
                             report.motion ? "  MOTION" : ""));
}

}  // namespace ocelli
