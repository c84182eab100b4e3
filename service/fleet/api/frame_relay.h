#pragma once

#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>

#include "ocelli/v1/event.pb.h"
#include "service/fleet/api/workers.h"

namespace ocelli::fleet {

class FleetView;

// One subscriber's stream of frames, from whichever workers have its cameras at the moment. It runs on the
// subscriber's thread, and no other.
class FrameRelay {
 public:
  // No cameras are all of them.
  FrameRelay(Workers& workers, const FleetView& view, std::set<std::string> cameras);

  // It may come back empty before `limit`.
  std::optional<v1::StreamFramesResponse> next(Seconds limit);
  // Whether every worker has answered its subscription, one way or the other.
  bool settled() const;

 private:
  struct Feed {
    enum class Stage { idle, opening, following };

    std::string run;
    std::set<std::string> cameras;
    Stage stage = Stage::idle;
    bool unfiltered = false;  // the worker lacks one of the cameras, and would refuse them all for it
    std::int64_t missed = 0;  // told with frames that were not passed on
  };

  void review();

  Workers& workers_;
  const FleetView& view_;
  std::set<std::string> cameras_;
  std::unique_ptr<Calls> calls_;
  std::map<std::string, Feed> feeds_;
  Instant review_due_;
};

}  // namespace ocelli::fleet
