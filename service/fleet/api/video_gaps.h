#pragma once

#include <map>
#include <span>
#include <string>

#include "ocelli/v1/event.pb.h"
#include "vision/error.h"

// After a move, a camera's video lies on several workers, and an export is of only one's.
namespace ocelli::fleet {

struct HeldVideo {
  std::string worker;
  v1::ExportVideoResponse described;
};

// The first of those that have the most of the time asked for. Null if there are none.
const HeldVideo* best_holder(const v1::ExportVideoRequest& request, std::span<const HeldVideo> holders);

// Splits the gaps in the reply of `worker` where another has video, and says so. The rest name the workers
// that could not be asked, or withhold all of theirs.
void explain_gaps(const std::string& worker, std::span<const HeldVideo> holders,
                  const std::map<std::string, Error>& failures, v1::ExportVideoResponse& reply);

}  // namespace ocelli::fleet
