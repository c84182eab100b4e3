#pragma once

#include "pipeline/media/codec_traits.h"

// How each of GStreamer's encoders is asked for the same things.
namespace ocelli {

struct EncoderOptions;

CodecTraits::Properties x264_properties(const EncoderOptions& options);
CodecTraits::Properties x265_properties(const EncoderOptions& options);
CodecTraits::Properties jpeg_properties(const EncoderOptions& options);

}  // namespace ocelli
