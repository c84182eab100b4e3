#pragma once

#include "cuda/nvdec/nvcuvid.h"
#include "vision/device.h"

namespace ocelli::cuda {

// Asks the current GPU what it decodes, and fills in the engines and the caps, or why it has none.
void describe_decoders(DeviceInfo& info);

// The driver's name for a codec that the caps take.
cudaVideoCodec driver_codec(Codec codec);

}  // namespace ocelli::cuda
