#include "service/model/device_list.h"

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>
#include <fmt/core.h>

#include <algorithm>

#include "service/model/text.h"
#include "vision/error.h"

namespace ocelli {
namespace {

constexpr std::size_t max_devices = 64;

DeviceChoice parse_device(const std::string& typed, DeviceChoice choice) {
  constexpr std::string_view numbered = "cuda:";
  const auto text = lower_case(std::string(absl::StripAsciiWhitespace(typed)));
  if (text == "auto") return choice;
  choice.kind = text == "cpu" ? DeviceKind::cpu : DeviceKind::cuda;
  if (text == "cpu" || text == "cuda") return choice;
  if (text.starts_with(numbered) && absl::SimpleAtoi(text.substr(numbered.size()), &choice.gpu) &&
      choice.gpu >= 0 && choice.gpu <= max_gpu) {
    return choice;
  }
  throw Error(ErrorCode::invalid_argument,
              fmt::format("must be auto, or a list of cpu, cuda and cuda:0 to cuda:{}, not {}", max_gpu,
                          quote(typed)));
}

}  // namespace

std::vector<DeviceChoice> parse_devices(std::span<const std::string> texts, int gpu,
                                        const DeviceOptions& options) {
  std::vector<DeviceChoice> choices;
  for (const auto& text : texts) {
    const std::vector<std::string> parts = absl::StrSplit(text, ',');
    for (const auto& part : parts) choices.push_back(parse_device(part, {{}, gpu, options}));
  }
  if (choices.size() > max_devices) {
    throw Error(ErrorCode::invalid_argument, fmt::format("must name at most {} devices", max_devices));
  }
  if (choices.size() > 1 && std::ranges::any_of(choices, [](const auto& choice) { return !choice.kind; })) {
    throw Error(ErrorCode::invalid_argument, "cannot have auto in a list");
  }
  return choices;
}

std::vector<ChosenDevice> open_devices(std::span<const DeviceChoice> choices, bool every_gpu,
                                       const DeviceOpener& open_device) {
  std::vector<ChosenDevice> devices;
  const auto open = [&](const DeviceChoice& choice) {
    ChosenDevice chosen = open_device(choice);
    if (chosen.device->info().kind == DeviceKind::cuda) chosen.alias = fmt::format("cuda:{}", choice.gpu);
    const std::string& id = chosen.device->info().id;
    if (std::ranges::any_of(devices, [&](const auto& earlier) { return earlier.device->info().id == id; }))
      throw Error(ErrorCode::invalid_argument, fmt::format("device {} is listed twice", id));
    devices.push_back(std::move(chosen));
  };
  for (const auto& choice : choices) open(choice);
  if (!every_gpu || devices.back().device->info().kind != DeviceKind::cuda) return devices;
  try {
    for (int gpu = 1; gpu <= max_gpu; ++gpu) open({DeviceKind::cuda, gpu, choices.back().options});
  } catch (const Error& error) {
    if (error.code() != ErrorCode::unavailable) throw;  // which marks the end of the GPUs
  }
  return devices;
}

}  // namespace ocelli
