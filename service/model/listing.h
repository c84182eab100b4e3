#pragma once

#include <map>
#include <string>
#include <vector>

#include "service/model/flat_settings.h"
#include "service/model/yaml.h"

namespace ocelli {

namespace v1 {
class Config;
class Inventory;
}  // namespace v1

// One camera, or what several share, with the paths of Config.ListedCamera.
struct CameraEntry {
  FlatSettings settings;
  std::string place;

  // That of the setting at or around `path`, or else its own.
  const std::string& place_of(std::string path) const;
};

// What a file says of cameras.
struct Listing {
  std::vector<CameraEntry> cameras;
  CameraEntry defaults;
  std::map<std::string, CameraEntry> groups;
};

Listing listing_of(const v1::Inventory& inventory, const YamlOrigin& origin);

// `camera`, with what it leaves open taken from its group, and then from the defaults. Throws InvalidSetting
// for a group that does not exist.
CameraEntry with_shared(CameraEntry camera, const Listing& listing);

// Leaves the configuration with whole cameras, and no defaults or groups.
void apply_shared(v1::Config& config, YamlOrigin& origin);

}  // namespace ocelli
