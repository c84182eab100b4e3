#include "pipeline/scene/annotation.h"

#include <absl/time/time.h>
#include <fmt/core.h>

#include <algorithm>
#include <opencv2/imgproc.hpp>
#include <span>
#include <utility>

#include "pipeline/media/frame_mats.h"

namespace ocelli {
namespace {

struct Colour {
  int y = 0;
  int u = 128;
  int v = 128;
};
constexpr Colour tint_colour{110, 90, 230};   // red
constexpr Colour blob_colour{180, 70, 50};    // green
constexpr Colour track_colour{210, 20, 145};  // yellow
constexpr Colour cause_colour{82, 90, 240};   // red
constexpr Colour zone_colour{170, 166, 20};   // cyan
constexpr Colour line_colour{106, 200, 220};  // magenta
constexpr int black = 16;
constexpr int white = 235;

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

int stroke_of(MutableFrameView frame) {
  return std::max(2, frame.layout.size.height / 360);
}

void outline(MutableFrameView frame, Box box, Colour colour, int weight = 1) {
  const int line = weight * stroke_of(frame);
  const cv::Rect outer(box.x - line, box.y - line, box.width + 2 * line, box.height + 2 * line);
  fill(frame, {outer.x, outer.y, outer.width, line}, colour);
  fill(frame, {outer.x, box.y + box.height, outer.width, line}, colour);
  fill(frame, {outer.x, box.y, line, box.height}, colour);
  fill(frame, {box.x + box.width, box.y, line, box.height}, colour);
}

cv::Point pixel_of(MutableFrameView frame, Point point) {
  return cv::Point2d(point.x * (frame.layout.size.width - 1), point.y * (frame.layout.size.height - 1));
}

void segment(MutableFrameView frame, cv::Point from, cv::Point to, Colour colour) {
  cv::line(luma_mat(frame), from, to, colour.y, stroke_of(frame));
  if (frame.layout.format == PixelFormat::gray) return;
  cv::line(chroma_mat(frame), from / 2, to / 2, cv::Scalar(colour.u, colour.v),
           ceil_div(stroke_of(frame), 2));
}

// Its lower left corner is at `corner`, or as near as the picture allows.
void label(MutableFrameView frame, const std::string& text, cv::Point corner, Colour ground) {
  constexpr int font = cv::FONT_HERSHEY_SIMPLEX;
  const Size picture = frame.layout.size;
  const double scale = std::max(0.35, picture.height / 1200.0);
  const int weight = scale < 0.8 ? 1 : 2;
  int margin = 0;
  const cv::Size extent = cv::getTextSize(text, font, scale, weight, &margin);
  const cv::Size size(extent.width + 2 * margin, extent.height + 2 * margin);
  const cv::Point origin(std::max(0, std::min(corner.x, picture.width - size.width)),
                         std::max(0, corner.y - size.height));
  fill(frame, {origin, size}, ground);
  cv::putText(luma_mat(frame), text, origin + cv::Point(margin, margin + extent.height), font, scale,
              ground.y < 128 ? white : black, weight, cv::LINE_AA);
}

void draw(MutableFrameView frame, const ZoneSettings& zone) {
  cv::Point previous = pixel_of(frame, zone.polygon.back());
  for (const Point point : zone.polygon) {
    const cv::Point next = pixel_of(frame, point);
    segment(frame, std::exchange(previous, next), next, zone_colour);
  }
  label(frame, zone.id, pixel_of(frame, zone.polygon.front()), zone_colour);
}

// An arrow from its middle points forward.
void draw(MutableFrameView frame, const LineSettings& line) {
  const cv::Point2d start = pixel_of(frame, line.start);
  const cv::Point2d end = pixel_of(frame, line.end);
  const cv::Point2d along = (end - start) * (3.0 * stroke_of(frame) / std::max(cv::norm(end - start), 1.0));
  const cv::Point2d forward(along.y, -along.x);
  const cv::Point2d tip = (start + end) / 2 + 4 * forward;
  segment(frame, start, end, line_colour);
  for (const cv::Point2d& tail : {tip - 4 * forward, tip - forward + along, tip - forward - along}) {
    segment(frame, tail, tip, line_colour);
  }
  label(frame, line.id, end, line_colour);
}

std::string class_of(const Track& track) {
  const Classification& what = track.classification;
  if (what.kind == ObjectClass::unknown) return "";
  return fmt::format("{} {:.0f}%", name_of(what.kind), 100 * what.confidence);
}

void draw(MutableFrameView frame, Box box, const std::string& text, Colour colour, int weight = 1) {
  outline(frame, box, colour, weight);
  const int line = weight * stroke_of(frame);
  if (!text.empty()) label(frame, text, {box.x - line, box.y - line}, colour);
}

void draw(MutableFrameView frame, const Track& track) {
  const std::string what = class_of(track);
  draw(frame, track.box, fmt::format("{}{}{}", track.id, what.empty() ? "" : " ", what), track_colour);
}

void draw_shapes(MutableFrameView frame, const FrameReport& report) {
  if (!report.settings) return;
  for (const ZoneSettings& zone : report.settings->zones) draw(frame, zone);
  for (const LineSettings& line : report.settings->lines) draw(frame, line);
}

// The candidate that overlaps the box most, if any does.
const Track* most_like(Box box, std::span<const Track> candidates) {
  const auto overlap = [&](const Track& track) {
    const cv::Rect a(box.x, box.y, box.width, box.height);
    const cv::Rect b(track.box.x, track.box.y, track.box.width, track.box.height);
    return (a & b).area() / std::max(1.0, 1.0 * (a | b).area());
  };
  const auto best = std::ranges::max_element(candidates, {}, overlap);
  return best != candidates.end() && overlap(*best) > 0 ? &*best : nullptr;
}

// Where the cause is in the report's frame. What is no track has the id 0.
std::vector<Track> follow(const EventCause& cause, const FrameReport& report) {
  const auto named = std::ranges::find(report.tracks, cause.track, &Track::id);
  if (named != report.tracks.end()) return {*named};
  std::vector<Track> blobs;
  blobs.reserve(report.result.blobs.size());
  for (const Blob& blob : report.result.blobs) blobs.push_back({.box = report.shape.to_source(blob.box)});
  std::vector<Track> found;
  for (const Box box : cause.boxes) {
    // A track that was named and has ended is not to be taken for another.
    const Track* now = cause.track == 0 ? most_like(box, report.tracks) : nullptr;
    if (!now) now = most_like(box, blobs);
    found.push_back(now ? *now : Track{.box = box});
  }
  return found;
}

}  // namespace

Box scaled(Box box, Size from, Size to) {
  const int left = box.x * to.width / from.width;
  const int top = box.y * to.height / from.height;
  return {left, top, ceil_div((box.x + box.width) * to.width, from.width) - left,
          ceil_div((box.y + box.height) * to.height, from.height) - top};
}

void mark_event(MutableFrameView frame, const FrameReport& report, const EventCause& cause,
                const std::string& caption) {
  draw_shapes(frame, report);
  const auto placed = [&](Box box) { return scaled(box, report.shape.source, frame.layout.size); };
  const std::vector<Track> causes = follow(cause, report);
  for (const Track& track : report.tracks) {
    if (std::ranges::count(causes, track.id, &Track::id) == 0)
      draw(frame, placed(track.box), class_of(track), track_colour);
  }
  for (const Track& track : causes) draw(frame, placed(track.box), class_of(track), cause_colour, 2);
  label(frame, caption, {}, {black});
}

std::string caption_of(const std::string& camera, UtcTime time, const std::string& time_zone) {
  absl::TimeZone zone = absl::LocalTimeZone();
  if (!time_zone.empty()) absl::LoadTimeZone(time_zone, &zone);
  return camera + absl::FormatTime("  %Y-%m-%d %H:%M:%S %Z", absl::FromChrono(time), zone);
}

void annotate(MutableFrameView frame, const FrameReport& report) {
  if (report.result.pictures) tint(frame, report.result.pictures->mask, report.shape.factor);
  draw_shapes(frame, report);
  for (const Blob& blob : report.result.blobs) outline(frame, report.shape.to_source(blob.box), blob_colour);
  for (const Track& track : report.tracks) draw(frame, track);
  label(frame,
        fmt::format("frame {}  {:.2f} s{}", report.frame, Seconds(report.offset).count(),
                    report.motion ? "  MOTION" : ""),
        {}, {black});
}

}  // namespace ocelli
