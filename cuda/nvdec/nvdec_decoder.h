#pragma once

#include <memory>

#include "vision/decoder.h"

namespace ocelli::cuda {

// How many engines the current GPU has. Throws `unsupported`, with the fix, if it cannot decode.
int count_decode_engines();

// Throws `unsupported`, with the reason, for a format that this GPU does not decode.
std::unique_ptr<Decoder> open_nvdec_decoder(int ordinal, const StreamFormat& format);

}  // namespace ocelli::cuda
