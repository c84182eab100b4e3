#include "vision/decoder_caps.h"

#include <fmt/core.h>

#include <algorithm>

#include "vision/error.h"

namespace ocelli {
namespace {

bool plain_samples(const StreamInfo& stream) {
  return stream.chroma == Chroma::yuv420 && stream.bit_depth <= 8;
}

}  // namespace

bool DecoderCaps::takes(const StreamInfo& stream) const {
  const CodecCaps& caps = (*this)[stream.codec];
  const Size size = stream.size;
  return size.width >= caps.smallest.width && size.width <= caps.largest.width &&
         size.height >= caps.smallest.height && size.height <= caps.largest.height && size.pixels() > 0 &&
         size.pixels() <= caps.max_pixels && plain_samples(stream);
}

std::string DecoderCaps::refusal(const StreamInfo& stream) const {
  if (takes(stream)) return {};
  const CodecCaps& caps = (*this)[stream.codec];
  if (caps.max_pixels == 0) return caps.lack.empty() ? "this device has no decoder for the codec" : caps.lack;
  if (!plain_samples(stream)) return "only video of 8 bits and 4:2:0 is decoded in hardware";
  return fmt::format("NVDEC takes this codec from {}x{} to {}x{}, not at {}x{}", caps.smallest.width,
                     caps.smallest.height, caps.largest.width, caps.largest.height, stream.size.width,
                     stream.size.height);
}

void DecoderCaps::require(const StreamInfo& stream) const {
  if (!takes(stream)) throw Error(ErrorCode::unsupported, refusal(stream));
}

int streams_per_shared_decoder(const StreamInfo& stream) {
  // H.264's B-frames may be predicted from motion that the driver keeps for the whole decoder.
  const bool exact = (stream.codec == Codec::h264 && !stream.b_frames) || stream.codec == Codec::h265;
  if (!exact || stream.interlaced || stream.size.pixels() <= 0) return 1;
  const std::int64_t streams = std::min<std::int64_t>(shared_decoder_surfaces / stream.surfaces(),
                                                      shared_decoder_pixels / stream.size.pixels());
  return std::max(static_cast<int>(streams), 1);
}

DecodeRoute choose_route(const DecoderCaps& caps, const StreamInfo& stream, DecoderChoice choice) {
  if (choice == DecoderChoice::software) return DecodeRoute::software;
  if (caps.takes(stream)) return DecodeRoute::hardware;
  return choice == DecoderChoice::hardware ? DecodeRoute::none : DecodeRoute::software;
}

}  // namespace ocelli
