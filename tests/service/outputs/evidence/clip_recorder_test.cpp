#include "service/outputs/evidence/clip_recorder.h"

#include <gtest/gtest.h>

#include "service/model/convert.h"
#include "service/outputs/evidence/deletion.h"
#include "tests/service/outputs/evidence/recording_fixture.h"

namespace ocelli::testing {
namespace {

class ClipRecorderTest : public RecordingTest {
 protected:
  void advance() override { recorder.advance(Instant::clock::now()); }

  SegmentWorkers workers{catalog, log, options};
  ClipRecorder recorder{catalog, workers, moment(0s)};
};

TEST_F(ClipRecorderTest, AnEndThatIsReadWithTheNextStartEndsOnlyItsOwnClip) {
  const v1::Event first = logged(EventType::motion_started, 5s);
  const v1::Event end = logged(EventType::motion_ended, 10s);
  const v1::Event second = logged(EventType::motion_started, 11s);
  recorder.begin(first, moment(5s), {});
  recorder.begin(second, moment(11s), {});
  recorder.end(end);
  recorder.end(logged(EventType::motion_ended, 40s));
  EXPECT_NEAR(Seconds(to_time(outcome(first).end_time()) - utc).count(), 11, 0.1);
  EXPECT_NEAR(Seconds(to_time(outcome(second).end_time()) - utc).count(), 41, 0.1);
}

TEST_F(ClipRecorderTest, AClipIsWholeEvenIfItsKeyframeWentWithADeletedOne) {
  const v1::Event first = logged(EventType::line_crossed, 5s);
  recorder.begin(first, moment(5s), {});
  ASSERT_EQ(outcome(first).state(), v1::EvidenceStatus::READY);
  EXPECT_EQ(delete_evidence(log, catalog, {.cameras = {"door"}}, false, false).deleted_files(), 1);
  EXPECT_TRUE(catalog.store().segments("door", 0, to_us(utc + 1h)).empty());

  const v1::Event second = logged(EventType::line_crossed, 9s);
  recorder.begin(second, moment(9s), {});
  const v1::EvidenceStatus status = outcome(second);
  EXPECT_EQ(status.state(), v1::EvidenceStatus::READY);
  EXPECT_EQ(status.reason(), "");
}

}  // namespace
}  // namespace ocelli::testing
