#pragma once

#include <cuda_runtime_api.h>

#include "cuda/kernels/planes.h"

namespace ocelli::cuda {

// Opens, then closes, `raw` into `clean`. `raw` is used up.
void open_and_close(const Work<PlaneTask>& work, std::uint32_t* raw, std::uint32_t* clean,
                    cudaStream_t stream);

}  // namespace ocelli::cuda
