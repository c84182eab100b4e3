#pragma once

#include <string>
#include <string_view>

#include "vision/decoder.h"

// Access units as an MP4 file holds them (ISO/IEC 14496-15), and back.
namespace ocelli {

// What a player opens its decoder with.
struct SampleEntry {
  Codec codec = Codec::h264;
  Size size;
  std::string configuration;  // empty for a codec that has none

  bool operator==(const SampleEntry&) const = default;
};

// Throws `unsupported` for Codec::other, and `damaged` if the keyframe lacks its parameter sets.
SampleEntry sample_entry(const AccessUnit& keyframe);

// Parameter sets stay in it, so that a player follows a change of them.
void append_sample(std::string& samples, const AccessUnit& unit);

// Without its times. Without a `format`, it has the one that it declares, as a keyframe does. Throws
// `damaged`.
AccessUnit unit_of_sample(std::string_view sample, const SampleEntry& entry,
                          std::shared_ptr<const StreamFormat> format);

}  // namespace ocelli
