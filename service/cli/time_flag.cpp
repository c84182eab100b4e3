#include "service/cli/time_flag.h"

#include <absl/time/time.h>

#include <algorithm>

#include "service/cli/commands.h"
#include "service/messages/text.h"

namespace ocelli::cli {

UtcTime parse_time_flag(const std::string& flag, const std::string& text, UtcTime now) {
  auto plain = lower_case(text);
  const bool days = plain.ends_with('d');
  if (absl::Duration ago; absl::ParseDuration(days ? plain.substr(0, plain.size() - 1) + "h" : plain, &ago)) {
    return absl::ToChronoTime(absl::FromChrono(now) - absl::AbsDuration(ago) * (days ? 24 : 1));
  }
  std::ranges::replace(plain, 't', ' ');
  for (const std::string form : {"%E4Y-%m-%d", "%E4Y-%m-%d %H:%M", "%E4Y-%m-%d %H:%M:%E*S"}) {
    for (const char* zone : {"", " %Ez"}) {
      if (absl::Time time; absl::ParseTime(form + zone, plain, &time, nullptr))
        return absl::ToChronoTime(time);
    }
  }
  throw UsageError(flag +
                   " must be a time in UTC such as 2025-03-01 or 2025-03-01T08:30, or how long ago, such as "
                   "15m, 2h or 7d, not " +
                   quote(text));
}

}  // namespace ocelli::cli
