#pragma once

#include <memory>

#include "vision/decoder.h"

namespace ocelli {

// One of GStreamer's decoders, run on the caller's thread with none of its own. Pictures are 8-bit NV12 in
// host memory, with the luma as decoded. Throws `unsupported`, naming what is missing, when none takes the
// format.
std::unique_ptr<Decoder> open_software_decoder(const StreamFormat& format);

}  // namespace ocelli
