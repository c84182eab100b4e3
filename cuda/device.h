#pragma once

#include <memory>

#include "vision/device.h"

namespace ocelli::cuda {

// How frames in the host ring reach the kernels.
enum class Transfer {
  copy,    // uploaded on their own stream, while earlier batches compute
  mapped,  // read in place over the link; for comparison, as every stage that reads a frame crosses it again
};

// Throws `unavailable`, with the cause, when there is no driver or no such GPU, and `failed_precondition`
// for a GPU that cannot be used.
std::unique_ptr<Device> open_device(int ordinal, const DeviceOptions& options = {},
                                    Transfer transfer = Transfer::copy);

}  // namespace ocelli::cuda
