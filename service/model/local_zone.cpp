#include "service/model/local_zone.h"

#include <absl/time/time.h>
#include <glib.h>

#include <memory>

namespace ocelli {

std::string local_zone_name() {
  const std::unique_ptr<GTimeZone, decltype(&g_time_zone_unref)> local(g_time_zone_new_local(),
                                                                       &g_time_zone_unref);
  std::string name = g_time_zone_get_identifier(local.get());
  // TZ may name the zone's file, with or without a colon.
  if (const auto at = name.rfind("zoneinfo/"); at != std::string::npos) name.erase(0, name.find('/', at) + 1);
  if (name.starts_with(':')) name.erase(0, 1);
  if (name == "Etc/UTC") return "UTC";
  absl::TimeZone zone;
  return !name.starts_with('/') && name != "localtime" && absl::LoadTimeZone(name, &zone) ? name : "";
}

}  // namespace ocelli
