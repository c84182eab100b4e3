#include "tests/conformance/harness/looks.h"

#include <algorithm>
#include <opencv2/imgproc.hpp>

namespace ocelli::testing {

FrameSlot in_ring(Device& device, const Image& frame) {
  FrameSlot slot = device.ring(Memory::host).acquire(frame.layout());
  copy_frame(frame.view(), slot.view());
  return slot;
}

std::vector<Detection> look_at(Device& device, const Image& frame, Box region, const BitPlane* hidden) {
  const FrameSlot slot = in_ring(device, frame);
  const LookJob job{slot.view(), region, hidden};
  return device.detector()->detect({&job, 1}).looks.at(0);
}

std::vector<float> bgr_planes(const Image& frame) {
  const Size size = frame.layout().size;
  const cv::Mat nv12(size.height * 3 / 2, size.width, CV_8U, const_cast<std::uint8_t*>(frame.view().data),
                     frame.layout().pitch_bytes());
  cv::Mat bgr;
  cv::cvtColor(nv12, bgr, cv::COLOR_YUV2BGR_NV12);
  std::vector<float> planes;
  for (int colour = 0; colour < 3; ++colour) {
    for (int i = 0; i < size.pixels(); ++i) planes.push_back(bgr.at<cv::Vec3b>(i)[colour]);
  }
  return planes;
}

Image backdrop(Size size) {
  Image frame({size, PixelFormat::nv12});
  paint(frame, {0, 0, size.width, size.height}, {60, 128, 128});
  return frame;
}

void paint(Image& frame, Box box, Yuv colour) {
  for (int y = box.y; y < box.y + box.height; ++y) {
    for (int x = box.x; x < box.x + box.width; ++x) {
      frame.view().luma(y)[x] = colour.y;
      frame.view().chroma(y / 2)[x & ~1] = colour.u;
      frame.view().chroma(y / 2)[x | 1] = colour.v;
    }
  }
}

int distance(Box a, Box b) {
  return std::max({std::abs(a.x - b.x), std::abs(a.y - b.y), std::abs(a.x + a.width - b.x - b.width),
                   std::abs(a.y + a.height - b.y - b.height)});
}

}  // namespace ocelli::testing
