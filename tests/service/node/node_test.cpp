#include <gmock/gmock.h>
#include <spdlog/sinks/ringbuffer_sink.h>
#include <spdlog/spdlog.h>

#include <atomic>
#include <future>

#include "service/outputs/links/link_signer.h"
#include "service/outputs/metrics/scrape.h"
#include "service/outputs/sinks/sinks.h"
#include "tests/service/failure.h"
#include "tests/service/test_node.h"
#include "tests/support/eventually.h"

namespace ocelli::testing {
namespace {

// What an operator would see of the log. Make it before, and end it after, every thread that logs.
class Warnings {
 public:
  Warnings() {
    sink_->set_level(spdlog::level::warn);
    spdlog::set_default_logger(std::make_shared<spdlog::logger>("test", sink_));
  }
  ~Warnings() { spdlog::set_default_logger(before_); }

  auto with(const std::string& words) const {
    return std::ranges::count_if(sink_->last_formatted(),
                                 [&](const std::string& line) { return line.find(words) != line.npos; });
  }

 private:
  const std::shared_ptr<spdlog::logger> before_ = spdlog::default_logger();
  const std::shared_ptr<spdlog::sinks::ringbuffer_sink_mt> sink_ =
      std::make_shared<spdlog::sinks::ringbuffer_sink_mt>(1000);
};

// Keeps every other write to the database waiting, for as long as it lives.
class SlowDisk {
 public:
  explicit SlowDisk(Store& store)
      : writer_([this, &store] {
          store.write([this](Database&) {
            begun_.set_value();
            over_.get_future().wait();
          });
        }) {
    begun_.get_future().wait();
  }
  ~SlowDisk() { over_.set_value(); }

 private:
  std::promise<void> begun_;
  std::promise<void> over_;
  std::jthread writer_;
};

TEST(Node, DecodersOpenAndCamerasAreReadWhileAChangeWaitsForTheDisk) {
  TestNode test;
  const auto clip = test.folder / "media/walk.mp4";
  const auto away = test.folder / "away.mp4";
  test.add("edited", "uri: 'walk.mp4' paused: true");
  test.add("late");
  rename(clip, away);
  test.options.engine.capture.first_retry = test.options.engine.capture.max_retry = Seconds(0.05);
  test.restart();

  std::future<v1::Camera> updated;
  {
    const SlowDisk disk(test.database);
    const auto edit = [&](v1::Camera& camera) {
      camera.set_priority(1);
      rename(away, clip);
    };
    updated = std::async(std::launch::async,
                         [&, edit] { return test.node->editor().update("edited", {}, edit, {}); });
    EXPECT_TRUE(eventually([&] { return test.get("late").frames().analyzed() > 0; }));
    EXPECT_EQ(test.api->list_cameras({}).cameras(0).priority(), 0);
  }
  EXPECT_EQ(updated.get().priority(), 1);
}

TEST(Node, AnAdmittedChangeStandsThoughTheRoomGoesAndTheStreamIsMeasuredDuringItsCommit) {
  TestNode test;
  test.stop();
  FrameFeed feed;
  DeviceContexts devices;
  devices.emplace_back(test.devices.front(), test.options.capacity, DeviceOutputs{test.log, feed});
  CameraManager manager(devices, {.window = std::chrono::seconds(1)}, {});
  const auto camera = [&](const std::string& id, const std::string& profile) {
    return PreparedCamera{.pipeline = {.id = id, .source = {test.folder / "media/walk.mp4"}},
                          .stream = KnownStream::of(profile, ""),
                          .devices = {0}};
  };
  PreparedCamera changed = camera("a", "208x112@10:h264:10k");
  changed.pipeline.analysis.fps = changed.workload.analysis.fps = 1;
  manager.put(changed, {}, [] {});
  ASSERT_TRUE(eventually([&] { return manager.camera("a").frames().analyzed() > 0; }));
  const std::string unmeasured = manager.camera("a").learned_profile();

  changed.pipeline.analysis.fps = changed.workload.analysis.fps = 0;
  manager.put(changed, {}, [&] {
    PreparedCamera greedy = camera("greedy", "8192x8192@240");
    greedy.stored.camera.set_forced(true);
    greedy.pipeline.paused = true;
    manager.put_or_park(greedy);
    EXPECT_TRUE(eventually([&] {
      manager.review(Instant::clock::now());
      return manager.camera("a").learned_profile() != unmeasured;
    }));
  });
  EXPECT_EQ(manager.camera("a").active_device(), "cpu") << manager.camera("a").state_reason();
}

TEST(Node, TheMetricsOfSinksAreDescribedWithoutAnySink) {
  TestNode test;
  Scrape scrape;
  LinkSigner links({});
  Sinks({}, test.log, {test.node->reader(), test.log.store(), test.node->evidence(), links})
      .add_metrics(scrape);
  const std::string text = std::move(scrape).text();
  EXPECT_THAT(text, ::testing::HasSubstr("# TYPE ocelli_sink_up gauge"));
  EXPECT_THAT(text, ::testing::Not(::testing::HasSubstr("ocelli_fleet")));
}

TEST(Node, AChangeThatTheDiskRefusesChangesNothing) {
  TestNode test;
  const auto etag = test.add("a").etag();
  test.database.write([](Database& database) {
    database.execute("CREATE TRIGGER refuse BEFORE INSERT ON cameras BEGIN SELECT RAISE(FAIL, 'full'); END");
  });
  EXPECT_THAT([&] { test.add("b"); }, fails_with(ErrorCode::unavailable, "full"));
  EXPECT_THAT([&] { test.api->update_camera(Text{"camera { name: 'cameras/a' priority: 1 }"}); },
              fails_with(ErrorCode::unavailable, "full"));
  EXPECT_EQ(test.get("a").etag(), etag);
  EXPECT_EQ(test.node->devices().at(0).cameras(), 1);
}

TEST(Node, ALastingFailureOfTheControlLoopIsOneWarning) {
  struct BrokenMeter final : WatchedDevice {
    std::optional<double> load() const override {
      if (!broken) return std::nullopt;
      ++failures;
      throw Error(ErrorCode::unavailable, "the meter is broken");
    }
    std::atomic<bool> broken = false;
    mutable std::atomic<int> failures = 0;
  };
  const Warnings warnings;
  TestNode test;
  auto owned = std::make_unique<BrokenMeter>();
  BrokenMeter& device = *owned;
  device.real = cpu::open_device({.ring_bytes = std::size_t{64} << 20});
  device.claimed_info = device.real->info();
  test.stop();
  test.devices.front().device = std::move(owned);
  test.restart();

  device.broken = true;
  ASSERT_TRUE(eventually([&] { return device.failures >= 3; }));
  EXPECT_EQ(warnings.with("capacity and placement were not brought up to date: the meter is broken"), 1);
}

TEST(Node, AFailureToSaveInTheBackgroundIsAWarningAndIsMadeGood) {
  const Warnings warnings;
  TestNode test;
  const auto execute = [&](const std::string& sql) {
    test.database.write([&](Database& database) { database.execute(sql); });
  };
  execute(
      "CREATE TRIGGER refuse BEFORE INSERT ON cameras WHEN instr(NEW.message, CAST('208x112@' AS BLOB)) "
      "BEGIN SELECT RAISE(FAIL, 'no room for profiles'); END");
  test.add("a");
  EXPECT_TRUE(eventually([&] { return warnings.with("no room for profiles") > 0; }));
  execute("DROP TRIGGER refuse");
  EXPECT_TRUE(eventually([&] { return !test.store.load().at(0).camera.learned_profile().empty(); }));
}

}  // namespace
}  // namespace ocelli::testing
