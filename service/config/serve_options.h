#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "ocelli/v1/config.pb.h"
#include "pipeline/calibration/capacity.h"
#include "pipeline/engine/engine.h"
#include "service/model/address.h"
#include "service/model/configured_camera.h"
#include "service/model/device_choice.h"
#include "service/model/yaml.h"
#include "service/outputs/evidence/options.h"
#include "service/outputs/sinks/sink_options.h"
#include "service/store/retention.h"
#include "service/transport/access/access_options.h"

namespace ocelli {

// A configuration, checked and with its defaults filled in.
struct ServeOptions {
  Address grpc;
  Address http;
  bool insecure = false;
  AccessOptions access;
  std::filesystem::path state;
  std::filesystem::path media_root;   // empty allows no file as a camera
  std::filesystem::path secrets;      // empty allows an API caller no password file
  std::vector<DeviceChoice> devices;  // never empty
  bool every_gpu = false;             // after the first device, if that is one
  DeviceOptions device_options;
  v1::Config::LogLevel log_level = v1::Config::INFO;
  int max_subscribers = 64;
  EngineOptions engine;
  Retention retention;
  EvidenceOptions evidence;  // without its folder
  SinkOptions sinks;
  CapacityOptions capacity;
  bool admission = true;
  std::vector<StreamProfile> profiles;  // never empty
  ConfiguredCameras cameras;
};

// Every setting that has a fixed default.
v1::Config default_config();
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
