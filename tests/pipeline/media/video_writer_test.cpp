#include "pipeline/media/video_writer.h"

#include <gmock/gmock.h>

#include "tests/pipeline/media/sample_video.h"
#include "tests/support/temp_dir.h"
#include "vision/error.h"

namespace ocelli {
namespace {

using namespace std::chrono_literals;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

struct VideoWriterTest : ::testing::Test {
  testing::TempDir dir;
  SyntheticScene scene = testing::busy_scene({161, 91});
};

TEST_F(VideoWriterTest, AnOddSizeGainsARowAndAColumn) {
  write_scene(dir / "odd.MP4", scene, 5, encoding_of(scene));
  const auto pictures = testing::decode_units(testing::read_units(dir / "odd.MP4"));
  EXPECT_EQ(pictures.at(0).image.layout().size, (Size{162, 92}));
  testing::expect_scene(pictures, scene, 5);
}

TEST_F(VideoWriterTest, KeepsUnevenTimesAndCompletesTheFileWhenDestroyed) {
  {
    VideoWriter writer(dir / "a.mp4", encoding_of(scene));
    for (const auto time : {5000ms, 5040ms, 5040ms, 5900ms}) writer.write(scene.frame(0).view(), time);
  }
  std::vector<MediaTime> times;
  for (const AccessUnit& unit : testing::read_units(dir / "a.mp4")) times.push_back(unit.time);
  EXPECT_EQ(times, (std::vector<MediaTime>{0ms, 40ms, 41ms, 900ms}));
}

TEST_F(VideoWriterTest, SaysWhyItCannotWrite) {
  EXPECT_THAT([&] { write_scene(dir / "a.gif", scene, 1, encoding_of(scene)); },
              ThrowsMessage<Error>(HasSubstr("a.gif: its name must end in .mp4")));
  EXPECT_THAT([&] { write_scene(dir / "none/a.mp4", scene, 1, encoding_of(scene)); },
              ThrowsMessage<Error>(HasSubstr("No such file or directory")));
  EXPECT_THAT([&] { write_scene(dir / "a.ts", scene, 1, encoding_of(scene, Codec::mjpeg)); },
              ThrowsMessage<Error>(HasSubstr("cannot hold mjpeg")));
}

TEST_F(VideoWriterTest, AFullDiskIsAnError) {
  std::filesystem::create_symlink("/dev/full", dir / "full.mp4");
  EXPECT_THAT([&] { write_scene(dir / "full.mp4", scene, 30, encoding_of(scene)); },
              ThrowsMessage<Error>(HasSubstr("No space left")));
}

}  // namespace
}  // namespace ocelli
