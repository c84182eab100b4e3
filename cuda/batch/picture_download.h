#pragma once

#include "cuda/batch/batch_plan.h"
#include "cuda/runtime/stream.h"

namespace ocelli::cuda {

// Copies the pictures that a job asked for to the host, after what is already on `stream`, and waits for
// them.
Pictures download_pictures(const FrameJob& job, const PictureSites& sites, const Stream& stream);

}  // namespace ocelli::cuda
