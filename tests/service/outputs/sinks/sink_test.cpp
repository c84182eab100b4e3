#include "service/outputs/sinks/sink.h"

#include <gmock/gmock.h>

#include <atomic>

#include "tests/service/failure.h"
#include "tests/service/store/test_log.h"
#include "tests/support/eventually.h"
#include "tests/support/temp_dir.h"

namespace ocelli::testing {
namespace {

using ::testing::ElementsAre;

// It objects to the events of the camera `bad` until it is mended.
struct Picky final : Receiver {
  enum class Manner { refuses, crashes };
  explicit Picky(Manner given) : manner(given) {}

  int window() const override { return 8; }
  std::vector<RefusedNotice> deliver(std::span<const Notice> notices,
                                     const std::stop_token& /*stop*/) override {
    const auto objects = [&](const Notice& notice) { return notice.camera == "bad" && !mended; };
    if (manner == Manner::crashes && std::ranges::any_of(notices, objects)) throw MaybeRefused("500", {});
    std::vector<RefusedNotice> refusals;
    const std::lock_guard lock(mutex);
    for (std::size_t i = 0; i < notices.size(); ++i) {
      if (objects(notices[i])) {
        refusals.push_back({i, "400"});
      } else {
        taken.push_back(notices[i].camera +
                        (notices[i].json.find("\"late\":true") != std::string::npos ? " late" : ""));
      }
    }
    return refusals;
  }

  const Manner manner;
  std::atomic<bool> mended = false;
  std::mutex mutex;
  std::vector<std::string> taken;
};

class SinkTest : public ::testing::TestWithParam<Picky::Manner> {};

TEST_P(SinkTest, GoesOnPastAnEventThatIsNotTakenAndOffersItAgainLater) {
  const TempDir folder;
  TestLog log(folder / "db", {});
  for (const char* camera : {"a", "bad", "unwanted", "bad", "b"}) {
    log.append(
        {.type = EventType::scene_changed, .camera = camera, .time = std::chrono::system_clock::now()});
  }
  log.flush();
  auto owned = std::make_unique<Picky>(GetParam());
  Picky& receiver = *owned;
  Sink sink(log, "webhook",
            {.id = "a",
             .cameras = {"a", "b", "bad"},
             .max_retry = Seconds(0.01),
             .doubt = Seconds(0.05),
             .first_round = Seconds(0.05)},
            std::move(owned));
  sink.start();
  ASSERT_TRUE(eventually([&] { return sink.status().delivered_events() == 2; }));
  EXPECT_EQ(sink.status().undelivered_events(), 0);
  EXPECT_EQ(sink.status().set_aside_events(), 2);

  receiver.mended = true;
  ASSERT_TRUE(eventually([&] { return sink.status().delivered_events() == 4; }));
  EXPECT_EQ(sink.status().set_aside_events(), 0);
  EXPECT_EQ(sink.status().refused_events(), 2);
  const std::lock_guard lock(receiver.mutex);
  EXPECT_THAT(receiver.taken, ElementsAre("a", "b", "bad late", "bad late"));
}

INSTANTIATE_TEST_SUITE_P(Receivers, SinkTest,
                         ::testing::Values(Picky::Manner::refuses, Picky::Manner::crashes));

TEST(Sink, PassesALongRunOfUnwantedEventsAndLosesNoneOfTheOthers) {
  const TempDir folder;
  TestLog log(folder / "db", {});
  std::vector<std::string> wanted;
  for (int i = 0; i < 300; ++i) {
    const std::string camera = (i < 20 || i % 97 == 0 ? "in" : "out") + std::to_string(i);
    if (camera.starts_with("in")) wanted.push_back(camera);
    log.append(
        {.type = EventType::scene_changed, .camera = camera, .time = std::chrono::system_clock::now()});
  }
  log.flush();
  auto owned = std::make_unique<Picky>(Picky::Manner::refuses);
  Picky& receiver = *owned;
  Sink sink(log, "webhook", {.id = "a", .labels = {{"site", "north"}}}, std::move(owned), {},
            [](const std::string& camera, const WantedLabels&) { return camera.starts_with("in"); });
  sink.start();
  ASSERT_TRUE(eventually([&] { return sink.status().undelivered_events() == 0; }));
  const std::lock_guard lock(receiver.mutex);
  EXPECT_EQ(receiver.taken, wanted);
}

TEST(Sink, ATestDoesNotWaitForTheNextRetryAndIsNoEvent) {
  struct Busy final : Receiver {
    int window() const override { return 1; }
    std::vector<RefusedNotice> deliver(std::span<const Notice> notices, const std::stop_token&) override {
      if (notices.front().type != test_type) throw RetryLater("429", Seconds(600));
      return notices.front().camera == "bad" ? std::vector<RefusedNotice>{{0, "400"}}
                                             : std::vector<RefusedNotice>{};
    }
  };
  const TempDir folder;
  TestLog log(folder / "db", {});
  log.append({.type = EventType::scene_changed, .camera = "a", .time = std::chrono::system_clock::now()});
  Sink sink(log, "webhook", {.id = "a"}, std::make_unique<Busy>());
  sink.start();
  ASSERT_TRUE(eventually([&] { return sink.status().problem() == "429"; }));
  const auto never = [] { return false; };
  sink.test({.type = "TEST"}, never);
  EXPECT_THAT([&] { sink.test({.camera = "bad", .type = "TEST"}, never); },
              fails_with(ErrorCode::failed_precondition, "webhook a did not take the test: 400"));
  EXPECT_EQ(sink.status().delivered_events() + sink.status().refused_events(), 0);
}

TEST(Sink, CountsEventsThatRetentionRemovesJustBeforeTheyAreRead) {
  // A sink tends its receiver after it has looked for a gap, and before it reads the log.
  struct Overtaken final : Receiver {
    explicit Overtaken(EventLog& given) : log(given) {}
    int window() const override { return 8; }
    std::vector<RefusedNotice> deliver(std::span<const Notice>, const std::stop_token&) override {
      return {};
    }
    std::string tend(const std::stop_token& /*stop*/) override {
      for (; appended < 5; ++appended)
        log.append(
            {.type = EventType::scene_changed, .camera = "a", .time = std::chrono::system_clock::now()});
      log.flush();
      return {};
    }
    EventLog& log;
    int appended = 0;
  };
  const TempDir folder;
  TestLog log(folder / "db", {.max_count = 1});
  Sink sink(log, "webhook", {.id = "a"}, std::make_unique<Overtaken>(log));
  sink.start();
  ASSERT_TRUE(eventually([&] { return sink.status().delivered_events() == 1; }));
  EXPECT_EQ(sink.status().missed_events(), 4);
}

}  // namespace
}  // namespace ocelli::testing
