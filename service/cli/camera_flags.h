#pragma once

#include <google/protobuf/field_mask.pb.h>

#include "ocelli/v1/camera.pb.h"
#include "service/cli/common_flags.h"

namespace ocelli::cli {

// What the commands that change a camera are given. An empty string was not given.
struct CameraFlags : SourceFlags {
  std::string id;
  std::string main_uri;
  bool clear_main_uri = false;
  std::string secret;  // the name of a password file of the service's
  bool clear_password = false;
  bool clear_tls = false;
  std::vector<std::string> labels;         // KEY=VALUE
  std::vector<std::string> node_selector;  // likewise
  std::string decoder;
  std::string settings;
  bool replace = false;                  // all the settings by those of that file
  std::vector<std::string> assignments;  // SETTING=VALUE
  std::optional<int> priority;
  std::string profile;
  bool clear_profile = false;
  std::string main_profile;
  bool clear_main_profile = false;
  std::string device;
  bool unpin = false;
  bool pause = false;
  bool resume = false;
  std::vector<std::string> periods;  // of its schedule
  std::string time_zone;
  bool clear_schedule = false;
  std::vector<std::string> evidence;  // its kinds
  std::optional<double> pre_roll_seconds;
  std::optional<double> post_roll_seconds;
  std::optional<double> max_event_seconds;
  bool force = false;
  std::string etag;
  bool dry_run = false;
};

// Those that `add` and `update` share, and those of `update` alone, which return a field to its default.
void add_camera_fields(const Command& command, CameraFlags& flags);
void add_camera_resets(const Command& command, CameraFlags& flags);

// The camera that the flags describe, and in `mask` the fields that they name. `current` is empty for a new
// one.
v1::Camera camera_of(const CameraFlags& flags, const v1::Camera& current, google::protobuf::FieldMask& mask);
// Tells a mistake in `--set` before the service is asked for the current camera.
void check_assignments(const CameraFlags& flags);

}  // namespace ocelli::cli
