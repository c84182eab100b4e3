#pragma once

#include <cstdint>
#include <string>
#include <unordered_map>
#include <vector>

#include "service/fleet/fleet_view.h"

namespace ocelli::fleet {

// Finds a camera that crashes workers, from which cameras ran at each crash and since when. It needs no word
// from the dying process, so a fault of the GPU or a kill for memory counts as well.
//
// A crash is charged to the cameras that started last before it. Those that ran on the same worker long
// before them are witnesses that the worker itself was sound. Cameras that are charged again and again are
// split up, by starting them in turns or by moving some away, until one is charged alone. A camera that
// outlasts the time in which its crash would have come is cleared.
//
// It reads no clock. One thread at a time.
class CrashSearch {
 public:
  enum class Measure {
    none,
    hold,  // on no worker, until its turn
    move,  // to another worker, if one has room
    quarantine,
  };

  // Before each placement, so that a dead worker still has its cameras.
  void observe(const std::vector<FleetView::Camera>& cameras, const WorkerList& listed, Instant now);

  // These two are as of the latest observation.
  Measure measure_for(const std::string& camera) const;
  int crashes_of(const std::string& camera) const;
  // Of workers that ran cameras.
  std::uint64_t crashes() const { return crashes_; }

  // Another controller may act meanwhile. The count of crashes stays.
  void forget();

 private:
  // One process of a worker.
  struct Run {
    std::string id;
    std::string previous_id;
    Instant since;
    Instant last_sign;
    bool draining = false;
    bool ended = false;               // it was taken for dead, before any successor was seen
    bool inherited_suspects = false;  // it may have started them before they could be taken from it
  };
  struct Suspicion {
    int crashes = 0;
    int proof = 0;          // from those charged to it alone
    std::string worker;     // of the first
    bool followed = false;  // by a crash to another worker
    std::string run;        // of the latest
    Seconds window{};       // for which it must run to be cleared
    Instant held_until;
    Instant last_turn;  // of those with which it was held
    Instant moves_until;
    bool guilty = false;
  };
  struct Camera {
    std::string uid;
    std::int64_t generation = 0;
    std::string worker;  // empty while it does not run
    Instant started;
    bool streaming = false;
    Suspicion suspicion;
    std::uint64_t observation = 0;  // the latest that saw it
  };

  Camera& follow(const CameraResource& resource);
  void follow(const SeenWorker& worker);
  bool charge(const std::string& worker, const Run& run);
  void judge(Camera& camera, const Run& run, Seconds survived, bool witnessed);
  bool split(const std::vector<Camera*>& charged, Seconds survived, bool restarted);
  void retract(const std::string& run);

  std::unordered_map<std::string, Camera> cameras_;
  std::unordered_map<std::string, Run> runs_;  // by worker
  Instant now_;
  std::uint64_t observations_ = 0;
  std::uint64_t crashes_ = 0;
};

}  // namespace ocelli::fleet
