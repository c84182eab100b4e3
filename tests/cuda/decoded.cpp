#include "tests/cuda/decoded.h"

#include <fmt/core.h>
#include <gst/gst.h>

#include <algorithm>

#include "cuda/runtime/stream.h"
#include "pipeline/capture/clip_reader.h"
#include "tests/support/temp_dir.h"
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

std::vector<AccessUnit> pattern_clip(Size size, std::string_view encoder, int speed) {
  const TempDir folder;
  gst_init(nullptr, nullptr);
  const std::string description = fmt::format(
      "videotestsrc num-buffers=24 horizontal-speed={} ! video/x-raw,format=I420,width={},height={} ! {} ! "
      "{} ! matroskamux ! filesink location={}",
      speed, size.width, size.height, encoder, encoder.starts_with("x265") ? "h265parse" : "h264parse",
      (folder / "clip.mkv").string());
  GstElement* pipeline = gst_parse_launch(description.c_str(), nullptr);
  gst_element_set_state(pipeline, GST_STATE_PLAYING);
  const auto ends = static_cast<GstMessageType>(GST_MESSAGE_EOS | GST_MESSAGE_ERROR);
  if (GstMessage* end = gst_bus_timed_pop_filtered(GST_ELEMENT_BUS(pipeline), 30 * GST_SECOND, ends))
    gst_message_unref(end);
  gst_element_set_state(pipeline, GST_STATE_NULL);
  gst_object_unref(pipeline);

  std::vector<AccessUnit> units;
  ClipReader reader(folder / "clip.mkv");
  while (auto unit = reader.next()) units.push_back(*unit);
  return units;
}

AccessUnit damaged(AccessUnit unit, std::mt19937& random) {
  const auto bytes = std::make_shared<std::vector<std::uint8_t>>(unit.bytes.begin(), unit.bytes.end());
  std::generate(bytes->begin() + std::ssize(*bytes) / 2, bytes->end(), std::ref(random));
  unit.bytes = *bytes;
  unit.owner = bytes;
  return unit;
}

}  // namespace ocelli::testing
