#include "service/outputs/evidence/recorder.h"

#include <gtest/gtest.h>

#include <thread>

#include "tests/service/outputs/evidence/recording_fixture.h"

namespace ocelli::testing {
namespace {

using EvidenceRecorderTest = RecordingTest;

TEST_F(EvidenceRecorderTest, WaitsForEveryEventOfAFrameWhenTheLogIsSlow) {
  EvidenceRecorder recorder(log, catalog, options);
  const auto outcome_of_next_event = [&] { return outcome(logged(EventType::line_crossed, 5s)).state(); };
  const auto of_two_events = std::make_shared<EventMoment>(moment(5s));
  of_two_events->events = 2;
  recorder.expect(of_two_events);
  EXPECT_EQ(outcome_of_next_event(), v1::EvidenceStatus::READY);
  std::this_thread::sleep_for(1500ms);  // the slow commit
  EXPECT_EQ(outcome_of_next_event(), v1::EvidenceStatus::READY);
  // The moment went with the last of its events.
  EXPECT_EQ(outcome_of_next_event(), v1::EvidenceStatus::LOST);
}

}  // namespace
}  // namespace ocelli::testing
