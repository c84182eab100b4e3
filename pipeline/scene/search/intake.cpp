#include "pipeline/scene/search/intake.h"

namespace ocelli::search {
namespace {

// Nothing says when a camera is removed, so one that has been silent for this many takes is forgotten.
constexpr int most_idle_takes = 300;

}  // namespace

void Intake::observe(const std::string& camera, const FrameReport& frame) {
  Shard& shard = shards_[shard_of(camera)];
  const std::lock_guard lock(shard.mutex);
  if (!shard.cameras[camera].observer.observe(frame)) ++dropped_;
}

Sightings Intake::waiting(const std::string& camera) const {
  const Shard& shard = shards_[shard_of(camera)];
  const std::lock_guard lock(shard.mutex);
  const auto found = shard.cameras.find(camera);
  return found == shard.cameras.end() ? Sightings() : found->second.observer.waiting();
}

Intake::Taken Intake::take() {
  Taken taken;
  for (Shard& shard : shards_) {
    const std::lock_guard lock(shard.mutex);
    for (auto& [id, camera] : shard.cameras) {
      Sightings sightings = camera.observer.take();
      camera.idle_takes = sightings.empty() ? camera.idle_takes + 1 : 0;
      if (!sightings.empty()) taken.emplace_back(id, std::move(sightings));
    }
    std::erase_if(shard.cameras, [](const auto& entry) { return entry.second.idle_takes > most_idle_takes; });
  }
  for (auto& entry : taken) entry.second.tidy();
  return taken;
}

}  // namespace ocelli::search
