#include "vision/decoder_caps.h"

#include <fmt/core.h>

#include <algorithm>

#include "vision/error.h"

namespace ocelli {

bool DecoderCaps::takes(const StreamInfo& stream) const {
  const CodecCaps& caps = (*this)[stream.codec];
  const Size size = stream.size;
  return size.width >= caps.smallest.width && size.width <= caps.largest.width &&
         size.height >= caps.smallest.height && size.height <= caps.largest.height && size.pixels() > 0 &&
         size.pixels() <= caps.max_pixels;
}

std::string DecoderCaps::refusal(const StreamInfo& stream) const {
  if (takes(stream)) return {};
  const CodecCaps& caps = (*this)[stream.codec];
  if (caps.max_pixels == 0) return caps.lack.empty() ? "this device has no decoder for the codec" : caps.lack;
  return fmt::format("NVDEC takes this codec from {}x{} to {}x{}, not at {}x{}", caps.smallest.width,
                     caps.smallest.height, caps.largest.width, caps.largest.height, stream.size.width,
                     stream.size.height);
}

void DecoderCaps::require(const StreamInfo& stream) const {
  if (!takes(stream)) throw Error(ErrorCode::unsupported, refusal(stream));
}

int streams_per_shared_decoder(const StreamInfo& stream) {
  if (stream.codec != Codec::h264 || stream.size.pixels() <= 0) return 1;
  const std::int64_t streams = std::min<std::int64_t>(shared_decoder_surfaces / stream.surfaces(),
                                                      shared_decoder_pixels / stream.size.pixels());
  return std::max(static_cast<int>(streams), 1);
}

DecodeRoute choose_route(const DecoderCaps& caps, const StreamInfo& stream, DecoderChoice choice,
                         const DecoderOccupancy& occupancy) {
  if (choice == DecoderChoice::software) return DecodeRoute::software;
  if (!caps.takes(stream))
    return choice == DecoderChoice::hardware ? DecodeRoute::none : DecodeRoute::software;
  return next_route(occupancy, 1.0 / streams_per_shared_decoder(stream), choice == DecoderChoice::automatic);
}

}  // namespace ocelli
