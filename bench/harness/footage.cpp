#include "bench/harness/footage.h"

#include <algorithm>
#include <opencv2/imgproc.hpp>

#include "cpu/mat.h"
#include "cpu/share_out.h"
#include "pipeline/capture/clip_reader.h"
#include "pipeline/decode/software_decoder.h"
#include "vision/error.h"
#include "vision/frame_ring.h"
#include "vision/host.h"
#include "vision/result.h"

namespace ocelli::bench {
namespace {

constexpr std::size_t max_frames = 80;

cv::Mat chroma_mat(FrameView frame) {
  const Size size = frame.layout.chroma_size();
  return {size.height, size.width, CV_8UC2, const_cast<std::uint8_t*>(frame.chroma()),
          static_cast<std::size_t>(frame.layout.pitch_bytes())};
}

void scale(const cv::Mat& from, const cv::Mat& to) {
  cv::resize(from, to, to.size(), 0, 0, to.cols < from.cols ? cv::INTER_AREA : cv::INTER_LINEAR);
}

}  // namespace

Footage::Footage(const std::filesystem::path& clip) {
  ClipReader reader(clip);
  const auto decoder = open_software_decoder(reader.format());
  const auto keep = [&](const DecodedPicture& picture) {
    picture.copy_to(decoded_.emplace_back(picture.layout()).view());
  };
  for (auto unit = reader.next(); unit && decoded_.size() < max_frames; unit = reader.next())
    decoder->decode(*unit, keep);
  decoder->flush(keep);
  if (decoded_.size() < 2)
    throw Error(ErrorCode::invalid_argument, clip.string() + " has fewer than two frames");
}

std::span<const Image> Footage::at(Size size) {
  std::vector<Image>& frames = scaled_[{size.width, size.height}];
  if (!frames.empty()) return frames;
  const FrameLayout layout{size, PixelFormat::nv12};
  frames.resize(std::min({decoded_.size(), max_frames, reel_bytes / FrameRing::slot_bytes(layout) / 2}));
  cpu::share_out(static_cast<int>(frames.size()), host_threads(), [&](int i) {
    frames[i] = Image(layout);
    scale(cpu::luma_mat(decoded_[i].view()), cpu::luma_mat(frames[i].view()));
    scale(chroma_mat(decoded_[i].view()), chroma_mat(frames[i].view()));
  });
  return frames;
}

std::vector<std::uint8_t> Footage::thumbnails(int count) {
  constexpr std::size_t bytes = thumbnail_layout.bytes();
  constexpr std::size_t roll = 7919;  // shares no factor with `bytes`
  const std::span<const Image> frames = at(thumbnail_layout.size);
  std::vector<std::uint8_t> all(count * bytes);
  for (int i = 0; i < count; ++i) {
    const std::uint8_t* luma = frames[i % frames.size()].view().data;
    std::rotate_copy(luma, luma + i * roll % bytes, luma + bytes, &all[i * bytes]);
  }
  return all;
}

}  // namespace ocelli::bench
