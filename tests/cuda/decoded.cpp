#include "tests/cuda/decoded.h"

#include <algorithm>

#include "cuda/runtime/stream.h"
#include "tests/synthetic/synthetic_clip.h"

namespace ocelli::testing {

void Decoded::take(const DecodedPicture& picture, FrameRing& ring) {
  std::vector<FrameSlot> slots;
  picture.copy_to(slots.emplace_back(ring.acquire(picture.layout())).view());
  times.push_back(picture.time());
  download(slots);
}

FrameSlot Decoded::start_taking(const DecodedPicture& picture, FrameRing& ring) {
  FrameSlot slot = ring.acquire(picture.layout());
  picture.start_copy(slot.view());
  times.push_back(picture.time());
  return slot;
}

void Decoded::download(const std::vector<FrameSlot>& slots) {
  const cuda::Stream stream;
  for (const FrameSlot& slot : slots) {
    Image& copy = pictures.emplace_back(slot.view().layout);
    stream.copy(copy.view().data, slot.view().data, copy.layout().bytes());
  }
  stream.wait();
}

std::size_t Decoded::differences_from(const Decoded& wanted) const {
  std::size_t differences = std::max(pictures.size(), wanted.pictures.size());
  for (std::size_t i = 0; i < std::min(pictures.size(), wanted.pictures.size()); ++i) {
    if (same_pixels(pictures[i].view(), wanted.pictures[i].view())) --differences;
  }
  return differences;
}

std::vector<AccessUnit> scene_clip(Size size, Codec codec, int b_frames, std::uint32_t seed) {
  const SyntheticScene scene({.size = size, .empty_for = {}, .seed = seed});
  EncoderOptions options = encoding_of(scene, codec);
  options.keyframe_interval = 10;
  options.b_frames = b_frames;
  options.reference_frames = 1 + b_frames;
  return encode_scene(scene, 24, options);
}

AccessUnit damaged(AccessUnit unit, std::mt19937& random) {
  const auto bytes = std::make_shared<std::vector<std::uint8_t>>(unit.bytes.begin(), unit.bytes.end());
  std::generate(bytes->begin() + std::ssize(*bytes) / 2, bytes->end(), std::ref(random));
  unit.bytes = *bytes;
  unit.owner = bytes;
  return unit;
}

}  // namespace ocelli::testing
