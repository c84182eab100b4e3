#include "service/cli/time_flag.h"

#include <gtest/gtest.h>

#include "service/cli/command.h"

namespace ocelli::cli {
namespace {

using namespace std::chrono_literals;

TEST(TimeFlag, ReadsDatesTimesAndAges) {
  setenv("TZ", "UTC", 1);  // NOLINT(concurrency-mt-unsafe): no other thread runs
  const UtcTime day = std::chrono::sys_days(2025y / 3 / 1);
  for (const auto& [text, offset] :
       std::vector<std::pair<std::string, UtcTime::duration>>{{"2025-03-01", 0s},
                                                              {"2025-03-01T08:30", 8h + 30min},
                                                              {"2025-03-01 08:30:05.25", 8h + 30min + 5250ms},
                                                              {"2025-03-01T08:30:05Z", 8h + 30min + 5s},
                                                              {"2025-03-01T08:30+02:00", 6h + 30min},
                                                              {"90s", -90s},
                                                              {"1h30m", -90min},
                                                              {"1.5D", -36h}}) {
    EXPECT_EQ(parse_time_flag("--since", text, day).time, day + offset) << text;
  }
  for (const char* text : {"5", "d", "01/03/2025", "2025-02-30", "2025-03-01T25:00", "yesterday"}) {
    EXPECT_THROW(parse_time_flag("--since", text, day), UsageError) << text;
  }
}

}  // namespace
}  // namespace ocelli::cli
