#pragma once

#include <memory>

#include "cuda/nvdec/session_pool.h"
#include "vision/decoder.h"

namespace ocelli::cuda {

// How many engines the current GPU has. Throws `unsupported`, with the fix, if it cannot decode.
int count_decode_engines();

// Throws `unsupported`, with the reason, for a codec that is not decoded in hardware.
std::unique_ptr<Decoder> open_nvdec_decoder(SessionPool& pool, Codec codec, Sharing sharing);

}  // namespace ocelli::cuda
