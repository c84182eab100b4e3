#pragma once

#include <algorithm>

#include "pipeline/resources/workload.h"

namespace ocelli {

struct Calibration;

inline constexpr double default_events_per_hour = 36;

// The threads that a host of so many cores gives to evidence, unless it is told otherwise.
constexpr int default_picture_decoders(double cores) {
  return static_cast<int>(std::clamp(cores / 2, 1.0, 256.0));
}
constexpr int default_clip_encoders(double cores) {
  return static_cast<int>(std::clamp(cores / 4, 1.0, 256.0));
}

// What one camera's evidence takes on average, in cores.
struct EvidenceWork {
  double pictures = 0;
  double recording = 0;
  double blanking = 0;  // with a margin, since a backlog loses video
};

// Works out the cost of evidence from that of decoding in software, so that it needs no calibration of its
// own.
struct EvidenceCosts {
  double events_per_hour = default_events_per_hour;  // with evidence, of each camera
  double decoders_share = 0.5;                       // of the host's cores, that pictures can take at most

  // Of the time, for which a camera records.
  double recorded_share(const EvidencePolicy& policy) const;
  EvidenceWork work(const Calibration& calibration, const Workload& workload) const;
  // What is booked of `host_cpu` for that work, for a camera that takes `other_cores` apart from it.
  double booked_cores(const EvidenceWork& work, double other_cores) const;

  bool operator==(const EvidenceCosts&) const = default;
};

// While such a stream is being recorded with privacy areas. It has no margin.
double blanking_cores(const Calibration& calibration, const StreamInfo& stream);

}  // namespace ocelli
