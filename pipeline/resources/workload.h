#pragma once

#include <optional>

#include "pipeline/media/evidence_policy.h"
#include "pipeline/media/profile.h"
#include "vision/decoder_caps.h"
#include "vision/settings.h"

namespace ocelli {

// Everything that a camera's cost depends on.
struct Workload {
  StreamInfo stream;
  AnalysisSettings analysis;
  DecoderChoice decoder = DecoderChoice::automatic;
  EvidencePolicy evidence;
  std::optional<StreamInfo> main;  // of a camera that has a main stream
  bool local = false;              // the stream crosses no network: it is a file, a device or on loopback
  bool main_local = false;
  double software_excess = 1;  // how many times dearer than others like it it was seen to be in software

  // Otherwise a main stream is not connected, and costs nothing.
  bool uses_main() const { return main && evidence.any(); }
  // The stream from which its evidence is taken.
  const StreamInfo& kept() const { return main ? *main : stream; }
  bool blanks_clips() const { return evidence.clip && !analysis.privacy.empty(); }
};

}  // namespace ocelli
