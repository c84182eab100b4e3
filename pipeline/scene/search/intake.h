#pragma once

#include <array>
#include <atomic>
#include <mutex>
#include <string>
#include <unordered_map>

#include "pipeline/scene/search/observer.h"

namespace ocelli::search {

// Every camera's latest sightings, on their way from the threads that report frames to the one that stores
// them. Any thread may call it.
class Intake {
 public:
  using Taken = std::vector<std::pair<std::string, Sightings>>;  // by camera, each tidy and not empty

  void observe(const std::string& camera, const FrameReport& frame);
  // Not tidy.
  Sightings waiting(const std::string& camera) const;
  Taken take();
  // Frames that were left out since this was last called.
  std::uint64_t take_dropped() { return dropped_.exchange(0); }

 private:
  struct Camera {
    Observer observer;
    int idle_takes = 0;
  };
  // Cameras are spread over many locks, so that two threads seldom want the same one.
  struct alignas(64) Shard {
    mutable std::mutex mutex;  // taken last
    std::unordered_map<std::string, Camera> cameras;
  };

  static constexpr std::size_t shard_count = 256;
  static std::size_t shard_of(const std::string& camera) {
    return std::hash<std::string>{}(camera) % shard_count;
  }

  std::array<Shard, shard_count> shards_;
  std::atomic<std::uint64_t> dropped_ = 0;
};

}  // namespace ocelli::search
