#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "pipeline/media/mp4_samples.h"
#include "pipeline/media/sample_times.h"

namespace ocelli {

// Makes all of an MP4 file that comes before its samples (ISO/IEC 14496-12). A muxer would need the samples
// themselves, and a file to put them in. With the head alone, any range of a clip can be served straight from
// the segments that hold its samples, however long it is. One thread at a time.
class Mp4Head {
 public:
  struct Sample {
    std::uint32_t bytes = 0;
    StreamTimes times;
  };
  // A file has its extra box, if any, at this offset.
  static constexpr std::size_t extra_box_offset = 24;

  // Adds pictures in decoding order, which play on from those before. There is at least one, and all entries
  // are of one codec. Returns when they start to play.
  MediaTime add(const SampleEntry& entry, std::span<const Sample> samples);

  // `extra` goes into a `uuid` box, which players pass over.
  std::string bytes(std::string_view extra = {}) const;
  // Of a file that starts with these 24 bytes at extra_box_offset. 0 if they are another box's.
  static std::size_t extra_bytes(std::string_view box_header);
  static constexpr std::size_t extra_header_bytes = 24;

 private:
  struct Row {
    std::int64_t decoding = 0;  // in ticks, like the next
    std::uint32_t delay = 0;    // until it is shown
    std::uint32_t bytes = 0;
    std::uint32_t entry = 0;
    bool keyframe = false;
  };

  std::string sample_table(std::uint64_t first_offset) const;
  std::string movie(std::uint64_t first_offset) const;

  std::vector<SampleEntry> entries_;
  std::vector<Row> rows_;
  MediaTime first_shown_{};
  MediaTime decoded_until_{};
  MediaTime shown_until_{};
};

}  // namespace ocelli
