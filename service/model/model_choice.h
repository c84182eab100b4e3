#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "service/model/device_choice.h"

// Which model the detector runs.
namespace ocelli {

// Where `ocelli model fetch` puts its file: for this user, and for all.
std::filesystem::path user_model_file();
std::filesystem::path system_model_file();

// Whether a `model` setting asks for none.
bool is_no_model(std::string_view setting);

struct ModelChoice {
  std::filesystem::path file;  // empty for none
  bool asked_for = true;       // otherwise it is whatever has been fetched
};

// An empty setting takes $OCELLI_MODEL, or else the fetched file in the first of the XDG data folders that
// has it.
ModelChoice choose_model(std::string setting);

struct OpenedDevices {
  std::vector<ChosenDevice> devices;
  // Why they have no detector, and how to get one. Empty if they have one, or if none was wanted.
  std::string no_model;
};

// As open_devices(), with a detector on each. Throws if the model is bad, or was asked for and cannot run.
OpenedDevices open_with_model(std::span<const DeviceChoice> choices, bool every_gpu, const ModelChoice& model,
                              const DeviceOpener& open_device);

}  // namespace ocelli
