#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "service/model/model_choice.h"

// What `ocelli doctor` looks at. A problem is a result, not an exception.
namespace ocelli {

struct Check {
  enum class Verdict { ok, warning, failed };

  std::string name;
  Verdict verdict = Verdict::ok;
  std::string detail;
  std::string fix;
};

// The driver, locked memory, kernels and decoders of each device, which it opens as the service would.
std::vector<Check> check_devices(std::span<const DeviceChoice> choices, bool every_gpu,
                                 const DeviceOpener& open_device);
// Opens them again with the model, and has each look at a picture.
Check check_model(std::span<const DeviceChoice> choices, bool every_gpu, const ModelChoice& model,
                  const DeviceOpener& open_device);

Check check_plugins();
Check check_descriptors();
// Creates nothing that lasts.
Check check_state_folder(const std::filesystem::path& folder);

}  // namespace ocelli
