#pragma once

#include <opencv2/imgproc.hpp>
#include <vector>

#include "pipeline/evidence/footage.h"
#include "pipeline/media/encoder.h"
#include "pipeline/media/frame_mats.h"
#include "pipeline/scene/frame_report.h"

// A wide view of 640x360 with soft patches, through which a bright box moves two pixels a frame.
namespace ocelli::testing {

inline constexpr MediaTime frame_time = std::chrono::milliseconds(40);
inline constexpr Size whole_view{640, 360};

inline Box box_at(int frame) {
  return {100 + 2 * frame, 160, 30, 60};
}

// `part` of the view, stretched to `size`.
inline Image view_at(int frame, Size size, cv::Rect part = {0, 0, 640, 360}, int scenery = 1) {
  cv::Mat patches(9, 16, CV_8UC1);
  cv::RNG(scenery).fill(patches, cv::RNG::UNIFORM, 40, 150);
  cv::Mat view;
  cv::resize(patches, view, {whole_view.width, whole_view.height}, 0, 0, cv::INTER_CUBIC);
  const Box box = box_at(frame);
  view({box.x, box.y, box.width, box.height}).setTo(230);
  Image image({size});
  cv::resize(view(part), luma_mat(image.view()), {size.width, size.height}, 0, 0, cv::INTER_AREA);
  chroma_mat(image.view()).setTo(cv::Scalar::all(128));
  return image;
}

// The frame that a picture of the whole width shows.
inline int frame_in(FrameView picture) {
  const std::uint8_t* const row = picture.luma(picture.layout.size.height * 190 / whole_view.height);
  const auto x =
      std::find_if(row, row + picture.layout.size.width, [](int value) { return value > 200; }) - row;
  return static_cast<int>(
      std::lround((static_cast<double>(x) * whole_view.width / picture.layout.size.width - 100) / 2));
}

// Eight seconds of the whole view, each frame arriving as it is taken from the clock's origin on.
inline const std::vector<AccessUnit>& main_stream() {
  static const auto units = [] {
    auto encoded = encode_frames(
        {.profile = {.size = whole_view}, .keyframe_interval = 50, .rate_control = RateControl::quick}, 200,
        [](int i) { return TimedFrame{view_at(i, whole_view), i * frame_time}; });
    for (int i = 0; i < std::ssize(encoded); ++i) encoded[i].arrival = Instant(i * frame_time);
    return encoded;
  }();
  return units;
}

}  // namespace ocelli::testing
