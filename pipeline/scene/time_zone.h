#pragma once

#include <absl/time/time.h>

#include <string>

namespace ocelli {

// By its IANA name; empty is UTC. Throws InvalidSetting, with `path`.
absl::TimeZone time_zone_named(const std::string& name, const std::string& path);

}  // namespace ocelli
