#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "ocelli/v1/camera.pb.h"
#include "pipeline/scene/armed.h"

// Commands to arm and disarm. A v1::Arming without a mode stands for none.
namespace ocelli {

// An ArmCamerasRequest that has been checked.
struct ArmingOrder {
  static constexpr int max_ids = 1000;

  std::vector<std::string> ids;  // sorted; empty takes every camera that has the labels
  std::map<std::string, std::string> labels;
  v1::Arming arming;
  bool validate_only = false;

  // By its labels.
  bool takes(const v1::Camera& camera) const;
  // Such as "the label 'site=north'".
  std::string labels_text() const;
  // For the log, once it has been carried out.
  std::string outcome(const std::vector<std::string>& taken) const;
};

// Throws InvalidSetting.
ArmingOrder order_of(const v1::ArmCamerasRequest& request, UtcTime now);

bool same_arming(const v1::Arming& a, const v1::Arming& b);
void set_arming(const v1::Arming& arming, v1::Camera& camera);
std::optional<ArmingCommand> to_command(const v1::Arming& arming);

// The two messages have the same fields.
v1::Schedule as_schedule(const v1::ShapeSchedule& schedule);

// Sets the fields that say what is armed, and clears a command that has run out.
void show_armed(const Armed& armed, v1::Camera& camera);
// The same for a camera that no engine has.
void show_armed(v1::Camera& camera);

}  // namespace ocelli
