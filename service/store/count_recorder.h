#pragma once

#include <array>
#include <atomic>
#include <map>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <tuple>
#include <unordered_map>
#include <vector>

#include "pipeline/scene/event.h"
#include "pipeline/scene/frame_report.h"

namespace ocelli {

// What one camera counted within one slot of time, under one set of lines and zones.
struct CountPiece {
  struct Presence {
    std::chrono::microseconds inside{};  // summed over the tracks
    std::chrono::microseconds occupied{};
    int peak = 0;
  };
  // Of tracks of any class, and then by class.
  using ZonePresence = std::array<Presence, 1 + object_class_names.size()>;

  // Of one LINE_CROSSED event.
  static CountPiece of(const Event& crossing);

  std::string camera;
  UtcTime time;                                      // at which it starts
  std::shared_ptr<const AnalysisSettings> settings;  // null if it holds only tallies
  std::chrono::microseconds watched{};
  std::vector<ZonePresence> zones;  // as in `settings`
  std::map<std::tuple<Counted::Kind, std::string, ObjectClass>, int> tallies;
};

// Sums up, frame by frame, for how long each camera watched its lines and zones, and what it counted there
// without an event. A camera with neither costs nothing. Any thread may call it, and none waits for the disk.
class CountRecorder {
 public:
  // What a crash may lose of the time watched. A tally is due at once, and so is a change of the shapes.
  static constexpr std::chrono::seconds longest_piece{20};
  static constexpr std::size_t max_waiting = 200'000;

  void observe(const std::string& camera, const FrameReport& frame);
  // These two are for what comes with no frame, and for a crossing whose event is lost.
  void add(const std::string& camera, UtcTime time, std::span<const Counted> tallies);
  void add(CountPiece piece);

  // Makes all that these cameras have counted due. None stands for every camera.
  void hurry(std::span<const std::string> cameras);
  // Moves what is due to `pieces`, each camera's in order. Past `max_waiting` there, it is lost.
  void take(UtcTime now, std::vector<CountPiece>& pieces);

 private:
  struct Camera {
    std::optional<CountPiece> open;
    UtcTime latest;                                   // frame
    std::weak_ptr<const AnalysisSettings> handed_on;  // with the last piece
  };
  // The reporters of all devices come here for every frame.
  struct Shard {
    std::mutex mutex;  // the last to be taken
    std::unordered_map<std::string, Camera> cameras;
    std::vector<CountPiece> closed;

    void keep(CountPiece piece);
    void close(Camera& camera);
  };

  Shard& shard_of(const std::string& camera) {
    return shards_.at(std::hash<std::string>{}(camera) % shards_.size());
  }

  std::array<Shard, 16> shards_;
};

}  // namespace ocelli
