#include "service/cli/time_flag.h"

#include <absl/time/time.h>
#include <fmt/chrono.h>

#include <algorithm>

#include "service/cli/command.h"
#include "service/cli/output.h"
#include "service/model/local_zone.h"
#include "service/model/text.h"

namespace ocelli::cli {

TypedTime parse_time_flag(const std::string& flag, const std::string& text, UtcTime now) {
  auto plain = lower_case(text);
  const bool days = plain.ends_with('d');
  if (absl::Duration ago; absl::ParseDuration(days ? plain.substr(0, plain.size() - 1) + "h" : plain, &ago)) {
    return {absl::ToChronoTime(absl::FromChrono(now) - absl::AbsDuration(ago) * (days ? 24 : 1))};
  }
  std::ranges::replace(plain, 't', ' ');
  for (const std::string form : {"%E4Y-%m-%d", "%E4Y-%m-%d %H:%M", "%E4Y-%m-%d %H:%M:%E*S"}) {
    absl::Time time;
    if (absl::ParseTime(form + " %Ez", plain, &time, nullptr)) return {absl::ToChronoTime(time)};
    if (!absl::ParseTime(form, plain, &time, nullptr)) continue;
    // Through the C library, which also knows a TZ that is a rule and no name.
    std::tm fields = absl::ToTM(time, absl::UTCTimeZone());
    fields.tm_isdst = -1;
    return {absl::ToChronoTime(time + absl::Seconds(std::mktime(&fields) - absl::ToTimeT(time))), true};
  }
  throw UsageError(
      flag +
      " must be a time such as 2025-03-01, 2025-03-01T08:30 or 2025-03-01T08:30Z, or how long ago, such as "
      "15m, 2h or 7d, not " +
      quote(text));
}

TimeRange parse_time_range(const std::string& since, const std::string& until) {
  const auto now = std::chrono::system_clock::now();
  bool local = false;
  const auto parse = [&](const char* flag, const std::string& text) -> std::optional<UtcTime> {
    if (text.empty()) return std::nullopt;
    const auto typed = parse_time_flag(flag, text, now);
    local |= typed.local;
    return typed.time;
  };
  const TimeRange range{parse("--since", since), parse("--until", until)};
  if (range.since && range.until && *range.since > *range.until)
    throw UsageError("--since must not be after --until");
  if (local) remark("Times without an offset are in " + zone_text() + ".");
  return range;
}

std::string time_text(const google::protobuf::Timestamp& time) {
  const std::time_t seconds = time.seconds();
  return fmt::format("{:%F %T}.{:03}", fmt::localtime(seconds), time.nanos() / 1'000'000);
}

std::string zone_text() {
  const auto name = local_zone_name();
  return name.empty() ? fmt::format("{:%Z}", fmt::localtime(std::time(nullptr))) : name;
}

}  // namespace ocelli::cli
