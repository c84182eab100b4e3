#include "pipeline/resources/no_room.h"

#include <fmt/core.h>

#include <utility>

namespace ocelli {
namespace {

std::string amount_text(double amount, Resource resource) {
  const std::string_view unit = unit_of(resource);
  if (unit == "ratio") return fmt::format("{:.3g}%", 100 * amount);
  if (unit == "bytes") return fmt::format("{:.1f} MiB", amount / (1 << 20));
  if (unit == "bytes_per_second") return fmt::format("{:.1f} MB/s", amount / 1e6);
  if (unit == "bits_per_second") return fmt::format("{:.1f} Mb/s", amount / 1e6);
  if (unit == "looks_per_second") return fmt::format("{:.1f} a second", amount);
  return fmt::format("{:.3g}{}", amount, unit == "cores" ? " cores" : "");
}

}  // namespace

NoRoom::NoRoom(const std::string& camera, std::string device, const Shortfall& shortfall)
    : Error(ErrorCode::resource_exhausted,
            fmt::format("camera {} has {}; force runs it regardless", camera, to_string(shortfall, device))),
      device_(std::move(device)),
      shortfall_(shortfall) {}

std::string to_string(const Shortfall& shortfall, const std::string& device) {
  return fmt::format("no room on {}: it needs {} of {}, with {} left", device,
                     amount_text(shortfall.need, shortfall.resource), to_string(shortfall.resource),
                     amount_text(shortfall.remaining, shortfall.resource));
}

}  // namespace ocelli
