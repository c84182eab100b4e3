#pragma once

#include <initializer_list>

#include "vision/decoder_caps.h"

namespace ocelli::testing {

// For test doubles of a GPU: H.264 up to 4096 pixels a side and anything else up to 8192, as on Hopper.
inline DecoderCaps pretend_decoder_caps(std::initializer_list<Codec> codecs) {
  DecoderCaps caps;
  for (const Codec codec : codecs) caps[codec] = CodecCaps::up_to(codec == Codec::h264 ? 4096 : 8192);
  return caps;
}

}  // namespace ocelli::testing
