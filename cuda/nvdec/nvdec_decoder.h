#pragma once

#include <memory>

#include "cuda/nvdec/session_pool.h"
#include "vision/decoder.h"

namespace ocelli::cuda {

// The codec is one that the pool's caps take. With `shared`, the stream takes turns on a session for as long
// as its pictures are sure to be those of a private one.
std::unique_ptr<Decoder> open_nvdec_decoder(SessionPool& pool, Codec codec, bool shared);

}  // namespace ocelli::cuda
