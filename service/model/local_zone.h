#pragma once

#include <string>

namespace ocelli {

// The IANA name of this process's time zone, such as Europe/Paris. Empty if it has none, as when TZ holds a
// rule.
std::string local_zone_name();

}  // namespace ocelli
