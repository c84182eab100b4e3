#pragma once

namespace ocelli {

// `automatic` takes the device's hardware where it can, and software otherwise.
enum class DecoderChoice { automatic, hardware, software };

enum class DecodeRoute { none, hardware, software };

}  // namespace ocelli
