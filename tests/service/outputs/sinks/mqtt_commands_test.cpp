#include "service/outputs/sinks/mqtt_commands.h"

#include "tests/service/failure.h"

namespace ocelli::testing {
namespace {

std::string read(const std::string& target, const std::string& payload) {
  return read_command("a/b", {"a/b/" + target + "/arming/set", payload}, UtcTime(std::chrono::seconds(100)))
      .ShortDebugString();
}

TEST(MqttCommands, TakeAWordOrAnObjectForACameraOrALabel) {
  EXPECT_EQ(read("cameras/door", "ON"), R"(cameras: "door" arming { mode: ARMED })");
  EXPECT_EQ(read("cameras/door", " Schedule\n"), R"(cameras: "door" arming { mode: SCHEDULED })");
  EXPECT_EQ(read("cameras/door", R"({"mode": "disarm", "for_seconds": 60})"),
            R"(cameras: "door" arming { mode: DISARMED until { seconds: 160 } })");
  EXPECT_EQ(read("labels/a%2Fb=c=d", R"({"mode": "ARMED", "until": "1970-01-01T02:00:00+01:00"})"),
            R"(labels { key: "a/b" value: "c=d" } arming { mode: ARMED until { seconds: 3600 } })");
}

TEST(MqttCommands, NameWhatIsWrongWithThem) {
  for (const auto& mistake : std::vector<std::array<std::string, 3>>{
           {"cameras/door", "toggle", "must be arm, disarm or schedule"},
           {"cameras/door", "{", "not valid JSON"},
           {"cameras/door", R"({"for_seconds": 1})", "needs a mode"},
           {"cameras/door", R"({"mode": "disarm", "untill": 1})", "not 'untill'"},
           {"cameras/door", R"({"mode": "disarm", "until": "1970-01-01T00:00:00Z"})", "must lie ahead"},
           {"cameras/door", R"({"mode": "disarm", "until": "infinite-future"})", "at most ten years"},
           {"cameras/door", R"({"mode": "disarm", "for_seconds": 1e300})", "at most ten years"},
           {"cameras/door", R"({"mode": "schedule", "for_seconds": 1})", "has no end"},
           {"cameras/door", "arm" + std::string(1024, ' '), "at most 1024 bytes"},
           {"cameras/a b", "arm", "not a camera id"},
           {"labels/north", "arm", "KEY=VALUE"},
           {"labels/site=100%", "arm", "%25"}}) {
    EXPECT_THAT([&] { read(mistake[0], mistake[1]); }, fails_with(ErrorCode::invalid_argument, mistake[2]));
  }
}

}  // namespace
}  // namespace ocelli::testing
