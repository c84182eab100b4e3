#include "pipeline/media/reference_frames.h"

#include "pipeline/media/codec_traits.h"

namespace ocelli {

int reference_frames(Codec codec, std::span<const std::uint8_t> keyframe) {
  return codec == Codec::h264 ? traits_of(codec)->reference_frames(keyframe) : 0;
}

}  // namespace ocelli
