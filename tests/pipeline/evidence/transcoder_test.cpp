#include "pipeline/evidence/transcoder.h"

#include <gtest/gtest.h>

#include "tests/pipeline/evidence/two_streams.h"
#include "tests/pipeline/media/sample_video.h"

namespace ocelli::testing {
namespace {

TEST(Transcoder, BlanksEveryPictureFromItsStartOnAndEachPartPlaysAlone) {
  std::vector<KeptUnit> units;
  for (const AccessUnit& unit : std::span(main_stream()).first(70))
    units.push_back({.unit = unit, .taken = unit.arrival});
  const auto top = [](Size) { return std::vector<Polygon>{{{0, 0}, {1, 0}, {1, 0.25}, {0, 0.25}}}; };
  Transcoder transcoder(Codec::h264, Instant(10 * frame_time));
  int frame = 10;
  for (const std::size_t first : {0, 35}) {
    std::vector<AccessUnit> part;
    for (const KeptUnit& kept : transcoder.convert(std::span(units).subspan(first, 35), top, first > 0)) {
      EXPECT_EQ(kept.taken, Instant((frame + std::ssize(part)) * frame_time));
      part.push_back(kept.unit);
    }
    for (const TimedImage& picture : decode_units(part)) {
      EXPECT_EQ(frame_in(picture.image.view()), frame++);
      double brightest = 0;
      cv::minMaxLoc(luma_mat(picture.image.view()).rowRange(0, 90), nullptr, &brightest);
      EXPECT_LT(brightest, 30);
    }
  }
  EXPECT_EQ(frame, 70);
}

}  // namespace
}  // namespace ocelli::testing
