#include "service/outputs/evidence/clip_recorder.h"

#include <gtest/gtest.h>

#include "service/model/convert.h"
#include "service/outputs/evidence/deletion.h"
#include "service/store/event_log.h"
#include "tests/support/eventually.h"
#include "tests/support/temp_dir.h"

namespace ocelli::testing {
namespace {

using namespace std::chrono_literals;

// A camera that has sent ten pictures a second for the last minute, of which only the first is a keyframe.
class ClipRecorderTest : public ::testing::Test {
 protected:
  ClipRecorderTest() {
    static constexpr std::array<std::uint8_t, 1> byte{};
    const auto format =
        std::make_shared<const StreamFormat>(StreamFormat{.codec = Codec::mjpeg, .size = {16, 16}});
    footage->keep(2min);
    for (int i = 0; i < 600; ++i) {
      footage->add(StreamRole::analysed, {.bytes = byte,
                                          .format = format,
                                          .time = i * 100ms,
                                          .arrival = start + i * 100ms,
                                          .keyframe = i == 0});
    }
  }

  EventMoment moment(std::chrono::seconds time) const {
    return {.camera = "door",
            .policy = {.clip = true, .pre_roll = 1s, .post_roll = 1s},
            .report = {.time = utc + time, .arrival = start + time},
            .footage = footage};
  }

  v1::Event logged(EventType type, std::chrono::seconds time) {
    log.append(
        {.type = type, .camera = "door", .time = utc + time, .awaits_clip = type != EventType::motion_ended});
    log.flush();
    return log.read({.newest_first = true, .limit = 1}).events.at(0);
  }

  v1::EvidenceStatus outcome(const v1::Event& event) {
    v1::Event described;
    EXPECT_TRUE(eventually([&] {
      recorder.advance(Instant::clock::now());
      catalog.describe(described = event, [] { return Areas(); });
      return described.evidence_status(0).state() != v1::EvidenceStatus::PENDING;
    }));
    return described.evidence_status(0);
  }

  const Instant start = Instant::clock::now() - 1min;
  const UtcTime utc = UtcTime::clock::now() - 1min;
  const std::shared_ptr<Footage> footage = std::make_shared<Footage>();
  TempDir folder;
  Store store{folder / "ocelli.db"};
  EventLog log{store, {}};
  const EvidenceOptions options{folder / "evidence"};
  EvidenceCatalog catalog{options, 100};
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
