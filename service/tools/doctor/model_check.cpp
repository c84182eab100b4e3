#include <fmt/core.h>

#include <algorithm>

#include "service/tools/doctor/check.h"
#include "vision/error.h"

namespace ocelli {
namespace {

using Verdict = Check::Verdict;

void look_once(Device& device) {
  const FrameLayout layout{device.detector()->info().input};
  const auto slot = device.ring(Memory::host).acquire(layout);
  std::fill_n(slot.view().data, layout.bytes(), 128);
  const LookJob job{slot.view(), {0, 0, layout.size.width, layout.size.height}};
  device.detector()->detect({&job, 1});
}

}  // namespace

Check check_model(std::span<const DeviceChoice> choices, bool every_gpu, const ModelChoice& model,
                  const DeviceOpener& open_device) {
  const std::string name = "model";
  if (model.file.empty()) {
    if (model.asked_for) return {name, Verdict::ok, "none is wanted"};
    return {name, Verdict::warning, "there is none, so tracks get no class", "run 'ocelli model fetch'"};
  }
  try {
    const auto opened = open_with_model(choices, every_gpu, model, open_device);
    if (!opened.no_model.empty()) {
      return {name, Verdict::warning, opened.no_model, "install those libraries, or give --model none"};
    }
    for (const ChosenDevice& chosen : opened.devices) look_once(*chosen.device);
    const Size input = opened.devices.front().device->detector()->info().input;
    return {name, Verdict::ok,
            fmt::format("ran {} at {}x{}", model.file.string(), input.width, input.height)};
  } catch (const Error& error) {
    return {name, Verdict::failed, error.what(),
            "mend that, or give --model another file or none; 'ocelli model fetch' gets a sound one"};
  }
}

}  // namespace ocelli
