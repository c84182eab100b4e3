#pragma once

namespace ocelli {

// Signs of an NVIDIA GPU that need no working driver.

// The driver has made a device file of one, and a container has been given that.
bool gpu_has_device_file();
// The machine has one, also as seen from a container that has not been given it.
bool gpu_is_on_the_bus();

// CUDA_VISIBLE_DEVICES says that this process is to use none.
bool gpus_are_hidden();

}  // namespace ocelli
