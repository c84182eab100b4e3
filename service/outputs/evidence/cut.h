#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "pipeline/media/sample_times.h"
#include "service/outputs/evidence/segment.h"
#include "service/outputs/evidence/store.h"

namespace ocelli {

using Areas = google::protobuf::RepeatedPtrField<v1::Area>;

// Whether every one of `required` is among `blanked`.
bool covers(const Areas& blanked, const Areas& required);

// The recorded pictures that show one camera between two times, each moment once.
struct Cut {
  struct Source {
    EvidenceFile file;
    Segment segment;
  };
  struct Picture {
    const Source* source = nullptr;
    std::uint64_t offset = 0;  // in that file
    std::uint32_t bytes = 0;
    StreamTimes times;  // taken in UTC
  };
  // From a keyframe on, in decoding order and without a break.
  struct Piece {
    std::vector<Picture> pictures;

    const Segment& segment() const { return pictures.front().source->segment; }
    std::int64_t start_us() const { return pictures.front().times.taken.count(); }
    std::int64_t end_us() const;
  };
  struct Gap {
    std::int64_t start_us = 0;
    std::int64_t end_us = 0;
    std::string reason;
  };

  std::vector<std::unique_ptr<const Source>> sources;
  std::vector<Piece> pieces;  // the first starts at the last keyframe before the time asked for
  std::vector<Gap> gaps;
  bool withheld = false;  // some of it shows a privacy area
};

// The privacy areas that cover a segment.
using RequiredAreas = std::function<Areas(const EvidenceFile&)>;

// With those before them that hold the keyframe of the first.
std::vector<EvidenceFile> segments_for(const EvidenceStore& store, const std::string& camera,
                                       std::int64_t from_us, std::int64_t to_us);

// Those that a clip is cut from.
std::vector<EvidenceFile> segments_for(const EvidenceStore& store, const v1::EvidenceNote& clip);

// Of those segments, leaving out any in which a required area is not blanked.
Cut cut(const EvidenceStore& store, std::span<const EvidenceFile> segments, std::int64_t from_us,
        std::int64_t to_us, const RequiredAreas& required);

}  // namespace ocelli
