#pragma once

#include <memory>

#include "cuda/detector/inference_engine.h"
#include "cuda/runtime/stream.h"
#include "cuda/tuning.h"

namespace ocelli::cuda {

// An engine made of cuDNN and cuBLAS, in half precision, with a CUDA graph for each of several batch sizes.
// The network and the stream must outlive it. Throws `unsupported`, with the fix, if a library is missing.
std::unique_ptr<InferenceEngine> open_library_engine(const Network& network, const Stream& stream,
                                                     const Tuning& tuning);

}  // namespace ocelli::cuda
