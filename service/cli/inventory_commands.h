#pragma once

#include <vector>

#include "service/cli/command.h"
#include "service/tools/inventory/camera_file.h"

namespace ocelli::cli {

// `ocelli cameras import` and `export`.
void add_import_and_export(const Command& cameras);

void write_cameras(const CameraFile& file, const std::vector<FlatSettings>& cameras);

}  // namespace ocelli::cli
