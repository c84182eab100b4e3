#include "service/outputs/evidence/recorder.h"

#include <gtest/gtest.h>

#include <thread>

#include "service/store/event_log.h"
#include "tests/support/eventually.h"
#include "tests/support/temp_dir.h"

namespace ocelli::testing {
namespace {

using namespace std::chrono_literals;

TEST(EvidenceRecorder, WaitsForEveryEventOfAFrameWhenTheLogIsSlow) {
  static constexpr std::array<std::uint8_t, 1> byte{};
  const auto format =
      std::make_shared<const StreamFormat>(StreamFormat{.codec = Codec::mjpeg, .size = {16, 16}});
  const Instant start = Instant::clock::now() - 1min;
  const UtcTime time = UtcTime::clock::now() - 55s;
  const auto footage = std::make_shared<Footage>();
  footage->keep(2min);
  for (int second = 0; second < 60; ++second) {
    footage->add(StreamRole::analysed, {.bytes = byte,
                                        .format = format,
                                        .time = second * 1s,
                                        .arrival = start + second * 1s,
                                        .keyframe = true});
  }
  const TempDir folder;
  Store store(folder / "ocelli.db");
  EventLog log(store, {});
  const EvidenceOptions options{folder / "evidence"};
  EvidenceCatalog catalog(options, log.newest());
  EvidenceRecorder recorder(log, catalog, options);

  const auto outcome_of_next_event = [&] {
    log.append({.type = EventType::line_crossed, .camera = "door", .time = time, .awaits_clip = true});
    log.flush();
    const v1::Event event = log.read({.newest_first = true, .limit = 1}).events.at(0);
    v1::Event described;
    EXPECT_TRUE(eventually([&] {
      catalog.describe(described = event, [] { return Areas(); });
      return described.evidence_status(0).state() != v1::EvidenceStatus::PENDING;
    }));
    return described.evidence_status(0).state();
  };
  recorder.expect(
      std::make_shared<EventMoment>(EventMoment{.camera = "door",
                                                .policy = {.clip = true, .pre_roll = 1s, .post_roll = 1s},
                                                .report = {.time = time, .arrival = start + 5s},
                                                .footage = footage,
                                                .events = 2}));
  EXPECT_EQ(outcome_of_next_event(), v1::EvidenceStatus::READY);
  std::this_thread::sleep_for(1500ms);  // the slow commit
  EXPECT_EQ(outcome_of_next_event(), v1::EvidenceStatus::READY);
  // The moment went with the last of its events.
  EXPECT_EQ(outcome_of_next_event(), v1::EvidenceStatus::LOST);
}

}  // namespace
}  // namespace ocelli::testing
