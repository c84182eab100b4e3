#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "pipeline/resources/costs.h"
#include "vision/device.h"

namespace ocelli {

// One device's calibration, as a text file in a folder. Several processes may share the folder.
class CalibrationCache {
 public:
  CalibrationCache(const std::filesystem::path& folder, const DeviceInfo& device);

  const std::filesystem::path& path() const { return path_; }

  // Empty if the file is missing or damaged, or is of another device, driver, number of cores or program.
  std::optional<Calibration> load() const;
  // Replaces the file at once or not at all. Throws `unavailable`, naming the file and the cause.
  void store(const Calibration& calibration) const;
  // As far as the file can be removed.
  void discard() const;

 private:
  std::filesystem::path path_;
  std::string key_;  // the file's first lines
};

}  // namespace ocelli
