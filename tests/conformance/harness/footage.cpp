#include "tests/conformance/harness/footage.h"

#include <algorithm>
#include <cstdlib>
#include <opencv2/imgproc.hpp>
#include <stdexcept>

#include "pipeline/capture/clip_reader.h"
#include "pipeline/decode/software_decoder.h"
#include "tests/conformance/harness/mat.h"

namespace ocelli::testing {

std::vector<Frame> footage(int frames, PixelFormat format) {
  const char* chosen = secure_getenv("OCELLI_VTEST");
  ClipReader reader(chosen ? chosen : "/usr/share/doc/opencv-doc/examples/data/vtest.avi");
  const auto decoder = open_software_decoder(reader.format());
  std::vector<Frame> kept;
  const auto keep = [&](const DecodedPicture& picture) {
    Image decoded(picture.layout());
    picture.copy_to(decoded.view());
    kept.push_back(std::make_shared<Image>(FrameView{decoded.view().data, {picture.layout().size, format}}));
  };
  while (std::ssize(kept) < frames) {
    const auto unit = reader.next();
    if (!unit) break;
    decoder->decode(*unit, keep);
  }
  decoder->flush(keep);
  if (std::ssize(kept) < frames)
    throw std::runtime_error("vtest.avi has only " + std::to_string(kept.size()) + " frames");
  kept.resize(frames);
  return kept;
}

Frame resized(const Frame& frame, Size size) {
  auto image = std::make_shared<Image>(FrameLayout{size, PixelFormat::gray});
  cv::resize(luma_of(*frame), luma_of(*image), {size.width, size.height});
  return image;
}

}  // namespace ocelli::testing
