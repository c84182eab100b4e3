#pragma once

#include <onnx/onnx_pb.h>

#include "vision/network/network.h"

namespace ocelli {

// Turns an ONNX graph into layers and heads, with each activation joined to its convolution. It leaves the
// name and the labels to the caller. Throws `damaged` or `unsupported`, naming the node at fault.
Network lower(const onnx::GraphProto& graph);

}  // namespace ocelli
