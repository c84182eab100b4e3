#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "ocelli/v1/config.pb.h"
#include "pipeline/media/profile.h"
#include "service/model/address.h"
#include "service/model/model_choice.h"
#include "service/model/yaml.h"
#include "service/node/node_options.h"
#include "service/outputs/links/link_options.h"
#include "service/outputs/sinks/sink_options.h"
#include "service/store/retention.h"
#include "service/transport/access/access_options.h"

namespace ocelli {

// A configuration, checked and with its defaults filled in. The folders inside `state` are left empty.
struct ServeOptions : NodeOptions {
  Address grpc;
  Address http;
  AccessOptions access;
  LinkOptions links;
  std::filesystem::path state;
  std::vector<DeviceChoice> devices;  // never empty
  bool every_gpu = false;             // after the first device, if that is one
  DeviceOptions device_options;
  ModelChoice model;
  v1::Config::LogLevel log_level = v1::Config::INFO;
  int max_subscribers = 64;
  Retention retention;
  std::vector<SinkOptions> sinks;
  std::vector<StreamInfo> profiles;  // never empty
};

v1::Config with_defaults(const v1::Config& config);

// Reads a file, and makes its relative paths start at its folder. An empty one is refused.
YamlOrigin read_config(const std::filesystem::path& path, v1::Config& config);

std::filesystem::path state_folder_of(const v1::Config& config);

// Throws InvalidSetting.
ServeOptions to_options(const v1::Config& config, const YamlOrigin& origin = {});
// Its cameras alone, for a service that runs with these options.
ConfiguredCameras to_cameras(const v1::Config& config, const YamlOrigin& origin, const ServeOptions& options);

// A settings file, checked. Throws with the file and line.
v1::Analysis read_settings(const std::filesystem::path& path);

}  // namespace ocelli
