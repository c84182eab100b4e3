#pragma once

namespace ocelli::cuda {

// Whether this build's kernels can run on the current GPU.
bool has_kernels();

}  // namespace ocelli::cuda
