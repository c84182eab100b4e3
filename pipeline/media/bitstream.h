#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "vision/decoder.h"
#include "vision/stream_info.h"

namespace ocelli {

// The size in a JPEG's frame header; empty if it has none.
std::optional<Size> jpeg_size(std::span<const std::uint8_t> bytes);

// GStreamer's caps for the rest of a format, whose codec is a known one.
std::string description_of(const StreamFormat& format);

// Whether the coded picture of an H.264 or H.265 keyframe is what is shown, but for under 32 rows at the
// bottom. False for other codecs.
bool cropped_only_below(const AccessUnit& keyframe);

// What a keyframe's format declares. The frame rate is 0 if it does not say, and the bit rate always.
// B-frames are presumed where the format allows them.
StreamInfo stream_info(const AccessUnit& keyframe);

}  // namespace ocelli
