#pragma once

#include <istream>
#include <optional>
#include <span>
#include <string>

#include "ocelli/v1/recording.pb.h"
#include "pipeline/media/kept_unit.h"
#include "pipeline/media/mp4_samples.h"

// A segment is a few seconds of one camera's video in an MP4 file, which any player opens. Ocelli itself
// reads only the SegmentIndex in the file's extra box.
namespace ocelli {

struct SegmentBytes {
  std::string head;
  std::string samples;
};

// `index` has what the units do not say, and gets the rest. A picture's time is its `taken` plus `to_utc`.
SegmentBytes make_segment(v1::SegmentIndex& index, const SampleEntry& entry, std::span<const KeptUnit> units,
                          MediaTime to_utc);

struct Segment {
  v1::SegmentIndex index;  // with at least one picture, and all its lists of one length
  SampleEntry entry;
  std::uint64_t samples_offset = 0;
};

// Empty if the file is no segment, or is damaged.
std::optional<Segment> read_segment(std::istream& file, std::uint64_t file_bytes);

}  // namespace ocelli
