#include "pipeline/scene/time_zone.h"

#include <fmt/core.h>

#include <algorithm>

#include "vision/settings.h"

namespace ocelli {

absl::TimeZone time_zone_named(const std::string& name, const std::string& path) {
  absl::TimeZone zone = absl::UTCTimeZone();
  if (name.empty()) return zone;
  // The library would also take a file's path, and "localtime", whose meaning changes with the host.
  const auto allowed = [](unsigned char c) {
    return std::isalnum(c) != 0 ||
           std::string_view("/_+-").find(static_cast<char>(c)) != std::string_view::npos;
  };
  const bool well_formed =
      name.size() <= 64 && name.front() != '/' && name != "localtime" && std::ranges::all_of(name, allowed);
  if (!well_formed || !absl::LoadTimeZone(name, &zone)) {
    throw InvalidSetting(path, fmt::format("must be an IANA name such as Europe/Paris or UTC{}",
                                           well_formed ? ", not '" + name + "'" : ""));
  }
  return zone;
}

}  // namespace ocelli
