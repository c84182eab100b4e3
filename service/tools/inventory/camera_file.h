#pragma once

#include <string>
#include <vector>

#include "service/model/listing.h"
#include "service/tools/inventory/problems.h"

namespace ocelli {

// A list of cameras, in CSV or YAML.
struct CameraFile {
  std::string path;    // "-" is standard input or output
  std::string format;  // csv or yaml; if empty, YAML by its extension, and otherwise CSV

  Listing read(Problems& problems) const;
  void write(const std::vector<FlatSettings>& cameras) const;
};

}  // namespace ocelli
