#include "pipeline/calibration/capacity_options.h"

#include <fmt/core.h>

#include <cmath>

#include "pipeline/resources/resource_pool.h"
#include "vision/error.h"

namespace ocelli {
namespace {

void require_range(const char* name, double value, double high) {
  if (std::isnan(value) || value < 0 || value > high) {
    throw Error(ErrorCode::invalid_argument,
                fmt::format("{} must be from 0 to {}, not {}", name, high, value));
  }
}

}  // namespace

const CapacityOptions& checked(const CapacityOptions& options) {
  require_range("headroom", options.headroom, max_headroom);
  require_range("decoder_sessions", options.decoder_sessions, 1e6);
  require_range("session_probe", options.session_probe.count(), 600);
  require_range("sharing_watermark", options.sharing_watermark, 1e6);
  return options;
}

}  // namespace ocelli
