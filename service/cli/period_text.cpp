#include "service/cli/period_text.h"

#include <absl/strings/str_split.h>
#include <fmt/core.h>

#include <algorithm>

#include "service/cli/command.h"
#include "service/model/text.h"

namespace ocelli::cli {
namespace {

using Period = v1::Schedule::Period;

constexpr std::size_t short_name = 3;

std::string day_name(int day) {
  return lower_case(Period::Day_Name(day));
}

int parse_day(const std::string& name) {
  for (int day = Period::MONDAY; day <= Period::SUNDAY; ++day) {
    if (name.size() >= short_name && day_name(day).starts_with(name)) return day;
  }
  throw UsageError(fmt::format("--schedule has {} where a day such as mon or monday belongs", quote(name)));
}

std::vector<std::string> words(const std::string& text, const char* separators) {
  return absl::StrSplit(text, absl::ByAnyChar(separators), absl::SkipEmpty());
}

}  // namespace

Period parse_period(const std::string& text) {
  const auto refusal = [&] {
    return UsageError("--schedule takes days and times such as 'mon-fri 18:00-08:00', not " + quote(text));
  };
  const std::string plain = lower_case(printable(text));
  const auto first_digit = std::min(plain.find_first_of("0123456789"), plain.size());
  Period period;
  for (const auto& range : words(plain.substr(0, first_digit), ", ")) {
    const auto dash = range.find('-');
    const int last = parse_day(range.substr(dash + 1));
    for (int day = parse_day(range.substr(0, dash));; day = day % Period::SUNDAY + 1) {
      period.add_days(static_cast<Period::Day>(day));
      if (day == last) break;
    }
  }
  auto times = words(plain.substr(first_digit), "- ");
  if (times.empty() && period.days_size() > 0) times = {"00:00", "24:00"};
  if (times.size() != 2) throw refusal();
  period.set_start(times[0]);
  period.set_end(times[1]);
  return period;
}

std::string period_text(const Period& period) {
  std::vector<std::string> days;
  for (const int day : period.days()) days.push_back(day_name(day).substr(0, short_name));
  return fmt::format("{}{}{}-{}", join(days, ","), days.empty() ? "" : " ", period.start(), period.end());
}

}  // namespace ocelli::cli
