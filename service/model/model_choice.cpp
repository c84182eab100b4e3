#include "service/model/model_choice.h"

#include <fmt/core.h>
#include <glib.h>

#include <cstdlib>

#include "service/model/device_list.h"
#include "service/model/text.h"
#include "vision/error.h"
#include "vision/network/onnx.h"

namespace ocelli {
namespace {

namespace fs = std::filesystem;

fs::path model_file_in(const fs::path& data_folder) {
  return data_folder / "ocelli/yolox_nano.onnx";
}

fs::path fetched_model() {
  std::vector<fs::path> files = {user_model_file()};
  for (const auto* folder = g_get_system_data_dirs(); *folder != nullptr; ++folder) {
    files.push_back(model_file_in(*folder));
  }
  for (const fs::path& file : files) {
    if (std::error_code error; exists(file, error)) return file;
  }
  return {};
}

}  // namespace

fs::path user_model_file() {
  return model_file_in(g_get_user_data_dir());
}

fs::path system_model_file() {
  return model_file_in("/usr/share");
}

bool is_no_model(std::string_view setting) {
  return lower_case(setting) == "none";
}

ModelChoice choose_model(std::string setting) {
  if (const char* const usual = secure_getenv("OCELLI_MODEL"); setting.empty() && usual != nullptr)
    setting = usual;
  if (setting.empty()) return {fetched_model(), false};
  return is_no_model(setting) ? ModelChoice() : ModelChoice{setting};
}

OpenedDevices open_with_model(std::span<const DeviceChoice> choices, bool every_gpu, const ModelChoice& model,
                              const DeviceOpener& open_device) {
  std::string no_model;
  if (!model.file.empty()) {
    std::vector detecting(choices.begin(), choices.end());
    const auto network = load_network(model.file);
    for (DeviceChoice& choice : detecting) choice.options.network = network;
    try {
      return {open_devices(detecting, every_gpu, open_device)};
    } catch (const Error& error) {
      // Or an image that holds the model would stop a service that ran before the upgrade.
      if (model.asked_for || error.code() != ErrorCode::unsupported) throw;
      no_model = fmt::format("tracks get no class, as {} is not used: {}", model.file.string(), error.what());
    }
  } else if (!model.asked_for) {
    no_model = "tracks get no class, as there is no model: run 'ocelli model fetch', or give --model";
  }
  return {open_devices(choices, every_gpu, open_device), printable(no_model)};
}

}  // namespace ocelli
