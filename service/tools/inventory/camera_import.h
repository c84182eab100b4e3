#pragma once

#include <functional>
#include <string>

#include "ocelli/v1/inventory.pb.h"
#include "service/api/api.h"
#include "service/tools/inventory/camera_file.h"

namespace ocelli {

struct ImportOptions {
  CameraFile file;
  std::string defaults_file;  // YAML with defaults and groups; what `file` says itself wins
  std::string password_file;  // for the cameras that the files give none
  bool replace = false;       // what the file leaves out of a camera returns to its default
  bool dry_run = false;
};

// Both are called on the importing thread.
struct ImportListener {
  // Once, before anything is changed. The error that an import throws for its file quotes a single mistake,
  // but only counts several.
  std::function<void(const Problems& problems)> checked;
  std::function<void(double done)> progress;  // from 0 to 1
};

// Brings the service in line with the file. Throws invalid_argument, with nothing changed, if the file has
// mistakes. If a call fails later, it undoes those before it, and its Error says what was left changed.
v1::ImportReport import_cameras(Api& api, const ImportOptions& options, const ImportListener& listener);

}  // namespace ocelli
