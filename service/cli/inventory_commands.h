#pragma once

#include <string>

#include "service/cli/commands.h"
#include "service/tools/inventory/camera_file.h"

// `ocelli cameras import` and `export`, as the commands of service/cli/commands.h.
namespace ocelli::cli {

struct InventoryFlags {
  std::string file;
  std::string format;
  std::string defaults;
  std::string password_file;
  bool replace = false;
  bool dry_run = false;
};
void import_cameras(const InventoryFlags& flags, const Client& client);
void export_cameras(const InventoryFlags& flags, const Client& client);

void write_cameras(const CameraFile& file, const std::vector<FlatSettings>& cameras);

}  // namespace ocelli::cli
