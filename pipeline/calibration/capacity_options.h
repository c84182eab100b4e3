#pragma once

#include <filesystem>
#include <memory>

#include "pipeline/resources/evidence_costs.h"
#include "pipeline/resources/look_costs.h"
#include "vision/time.h"

namespace ocelli {

class SharedHost;

struct CapacityOptions {
  std::filesystem::path cache_folder;  // created if missing; empty calibrates at every start
  double headroom = 0.1;               // share of every limit to leave free, up to max_headroom
  int decoder_sessions = 0;            // the driver's limit, where the operator knows it; 0 finds out
  Seconds session_probe{120};          // for how long a search for that limit may go on, in the background
  bool share_decoders = true;
  int sharing_watermark = 128;             // cameras in hardware from which those that need to share decoders
  double busy_share = default_busy_share;  // as in CostModel, until cameras have shown theirs
  double events_per_hour = default_events_per_hour;  // as in EvidenceCosts
  double network_megabits = 0;  // 0 takes the speed of the machine's cards, where that is known
  // The threads that evidence has. 0 takes the default for the host's cores.
  int picture_decoders = 0;
  int clip_encoders = 0;
  // The same for every device of the process. Empty for a device that is alone.
  std::shared_ptr<SharedHost> host;
};

}  // namespace ocelli
