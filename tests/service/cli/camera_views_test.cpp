#include <gmock/gmock.h>

#include "service/cli/views.h"
#include "tests/service/parse_message.h"

namespace ocelli::testing {
namespace {

using ::testing::HasSubstr;

TEST(CameraViews, AShedCamerasNoteGivesItsRateOnce) {
  const std::string table = cli::camera_table(Text{R"(cameras {
    name: 'cameras/door' state: STREAMING
    shedding { fps: 12.5 reason: 'gpu_time is exhausted: 12.5 of 25.0 frames a second are analysed' } })"});
  EXPECT_THAT(table, HasSubstr("shed, as gpu_time is exhausted: 12.5 of 25.0"));
  EXPECT_EQ(table.find("12.5"), table.rfind("12.5")) << table;
}

TEST(CameraViews, ALostMainStreamIsNotedAndCountedAndAnIdleOneIsNot) {
  const std::string table = cli::camera_table(Text{R"(
    cameras { name: 'cameras/door' state: STREAMING main_stream { state: OFFLINE state_reason: 'no path' } }
    cameras { name: 'cameras/yard' state: STREAMING main_stream { state: IDLE } })"});
  EXPECT_THAT(table, HasSubstr("main stream lost: no path"));
  EXPECT_THAT(table, HasSubstr("2 streaming; 1 main stream lost"));
  EXPECT_THAT(cli::camera_table(Text{"cameras { name: 'cameras/door' }"}), ::testing::Not(HasSubstr("MAIN")));
}

}  // namespace
}  // namespace ocelli::testing
