#pragma once

#include <gtest/gtest.h>

#include "pipeline/evidence/event_moment.h"
#include "service/outputs/evidence/catalog.h"
#include "service/store/event_log.h"
#include "tests/support/eventually.h"
#include "tests/support/temp_dir.h"

namespace ocelli::testing {

using namespace std::chrono_literals;

// A camera that has sent ten pictures a second for the last minute, of which only the first is a keyframe.
class RecordingTest : public ::testing::Test {
 protected:
  RecordingTest() {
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

  // For a recorder that has no thread of its own.
  virtual void advance() {}

  v1::EvidenceStatus outcome(const v1::Event& event) {
    v1::Event described;
    EXPECT_TRUE(eventually([&] {
      advance();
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
};

}  // namespace ocelli::testing
