#include "service/store/camera_memory.h"

namespace ocelli {

std::string CameraMemory::get(const std::string& camera) {
  const std::lock_guard lock(mutex_);
  auto row = database_.prepare("SELECT memory FROM camera_memories WHERE camera = ?");
  return row.bind(camera).step() ? row.bytes(0) : std::string();
}

void CameraMemory::put(const std::map<std::string, std::string>& memories) {
  if (memories.empty()) return;
  const std::lock_guard lock(mutex_);
  database_.transaction([&] {
    auto replace = database_.prepare("REPLACE INTO camera_memories SELECT id, ? FROM cameras WHERE id = ?");
    for (const auto& [camera, memory] : memories) replace.bind(Bytes{memory}).bind(camera).step();
  });
}

void CameraMemory::erase(const std::string& camera) {
  const std::lock_guard lock(mutex_);
  database_.prepare("DELETE FROM camera_memories WHERE camera = ?").bind(camera).step();
}

}  // namespace ocelli
