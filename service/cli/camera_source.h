#pragma once

#include "pipeline/capture/source.h"
#include "service/cli/commands.h"

namespace ocelli::cli {

// For a command that connects to the camera itself: its URI, login, trust and transport. Reads the files that
// the flags name.
Source source_of(const CameraFlags& flags);

}  // namespace ocelli::cli
