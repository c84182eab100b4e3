#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "ocelli/v1/event.pb.h"

namespace ocelli {

// The cameras that a user is limited to. A camera must meet every condition.
struct CameraScope {
  struct Condition {
    std::string key;
    std::set<std::string> values;  // of which that label must have one

    bool operator==(const Condition&) const = default;
  };

  bool limited() const { return !conditions.empty(); }
  bool admits(const v1::Camera& camera) const;
  // As KEY=VALUE.
  std::vector<std::string> labels() const;

  std::vector<Condition> conditions;

  bool operator==(const CameraScope&) const = default;
};

// What decides whether a call lies within a scope. Its cameras have at least their name, their labels and the
// time of their creation. Any thread may call it.
class CameraDirectory {
 public:
  virtual ~CameraDirectory() = default;

  virtual std::optional<v1::Camera> find_camera(const std::string& id) = 0;
  virtual std::vector<v1::Camera> every_camera() = 0;
  // Throws `not_found`.
  virtual v1::Event logged_event(const std::string& id) = 0;

  // The ids of those in the scope.
  std::set<std::string> cameras_in(const CameraScope& scope);
};

}  // namespace ocelli
