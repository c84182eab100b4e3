#pragma once

#include "service/model/device_choice.h"

namespace ocelli {

// Returns the exit code: 0 done, 1 failed, 2 wrong usage. A failure is one message on standard error.
int run_command_line(int argc, const char* const* argv, const DeviceOpener& open_device);

}  // namespace ocelli
