#pragma once

#include <memory>

#include "cuda/nvdec/session_pool.h"
#include "vision/decoder.h"

namespace ocelli::cuda {

// The codec is one that the pool's caps take.
std::unique_ptr<Decoder> open_nvdec_decoder(SessionPool& pool, Codec codec, Sharing sharing);

}  // namespace ocelli::cuda
