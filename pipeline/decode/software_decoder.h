#pragma once

#include <memory>

#include "vision/decoder.h"

namespace ocelli {

// For how long a decoder holds back the pictures of an H.264 stream that does not say how far it reorders.
enum class Reordering {
  as_allowed,  // as long as its level allows, which is up to 16 pictures
  as_seen      // as long as it has shown to be needed. One that goes deeper than before loses a picture
};

// One of GStreamer's decoders, run on the caller's thread with none of its own. Pictures are 8-bit NV12 in
// host memory, with the luma as decoded. Throws `unsupported`, naming what is missing, when none takes the
// format.
std::unique_ptr<Decoder> open_software_decoder(const StreamFormat& format,
                                               Reordering reordering = Reordering::as_allowed);

}  // namespace ocelli
