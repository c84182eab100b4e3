#include "service/api/camera_scope.h"

#include <algorithm>

#include "service/model/names.h"

namespace ocelli {

bool CameraScope::admits(const v1::Camera& camera) const {
  return std::ranges::all_of(conditions, [&](const Condition& condition) {
    const auto label = camera.labels().find(condition.key);
    return label != camera.labels().end() && condition.values.contains(label->second);
  });
}

std::vector<std::string> CameraScope::labels() const {
  std::vector<std::string> all;
  for (const auto& [key, values] : conditions) {
    for (const std::string& value : values) all.push_back(std::string(key).append("=").append(value));
  }
  return all;
}

std::set<std::string> CameraDirectory::cameras_in(const CameraScope& scope) {
  std::set<std::string> ids;
  for (const v1::Camera& camera : every_camera()) {
    if (scope.admits(camera)) ids.insert(camera_id(camera.name()));
  }
  return ids;
}

}  // namespace ocelli
