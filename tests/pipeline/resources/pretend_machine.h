#pragma once

#include <cmath>

#include "pipeline/resources/machine.h"
#include "tests/support/pretend_decoder_caps.h"

namespace ocelli::testing {

// At 1080p and 25 frames a second, its decoders serve 200 cameras of H.264 or 400 of H.265, the driver allows
// 300 of them, and a camera takes 0.01 of 16 cores, or 0.51 in software. Only H.264 shares decoders.
inline Machine pretend_machine() {
  constexpr double pixels = 1920 * 1080;
  Calibration costs{.gpu = true, .analysis = {.plain = {0, 2e-5 / pixels}}, .link = {4e10, 1.5}};
  costs.hardware[0] = DecodingCosts{.engine_seconds = {0, 2e-4 / pixels}};
  costs.hardware[1] = DecodingCosts{.engine_seconds = {0, 1e-4 / pixels}};
  costs.hardware_side[0] = 4096;
  costs.software.fill(DecodingCosts{.cpu_seconds = {0, 0.02 / pixels}});
  costs.live = {.capture = {4e-4, 0}, .simulator = {2e-4, 0}, .engine_seconds = 0};
  return {{.kind = DeviceKind::cuda, .name = "Pretend GPU"},
          {.device = "Pretend GPU",
           .calibration = costs,
           .caps = pretend_decoder_caps({Codec::h264, Codec::h265}),
           .sharing = {{{true, true}}}},
          {.total = {{1, 300, 4e10, 1, 8e10, 16, 1e11, 65536, HUGE_VAL, HUGE_VAL, 4}}, .watermark = 100}};
}

}  // namespace ocelli::testing
