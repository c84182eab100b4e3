#include "pipeline/media/simulator/feed.h"

#include <gtest/gtest.h>

#include "pipeline/media/gst/graph.h"
#include "tests/pipeline/media/sample_video.h"

namespace ocelli {
namespace {

TEST(Feed, AClientThatTakesNothingShowsAsLatenessAndDrops) {
  const SyntheticScene scene = testing::busy_scene();
  const auto timeline = std::make_shared<const Timeline>(encode_scene(scene, 5, encoding_of(scene)));
  const auto lateness = std::make_shared<Lateness>(std::chrono::seconds(20));
  gst::Graph never_started;
  Instant now = std::chrono::steady_clock::now();
  Feed feed(gst::share(never_started.add("appsrc")), timeline, now, lateness);

  now = feed.start(now);
  for (int i = 0; i <= 75; ++i) now = feed.send(now).value();
  EXPECT_EQ(lateness->status(now).dropped, 25U);  // all that follows the first two seconds
  EXPECT_EQ(lateness->status(now).lateness_max, std::chrono::seconds(3));
}

}  // namespace
}  // namespace ocelli
