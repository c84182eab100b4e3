// Through the real planner, against workers that crash and restart as pods do.
#include <gmock/gmock.h>

#include <map>
#include <set>

#include "service/fleet/worker_monitor.h"
#include "tests/pipeline/resources/fleet/toy_fleet.h"

namespace ocelli::fleet {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;

// Times are in seconds, and it goes one at a time.
class CrashingFleet {
 public:
  CrashingFleet(int workers, int cameras) : workers_(workers) {
    monitor_.set_leading(true);
    for (int i = 0; i < workers; ++i) start(i);
    for (int i = 0; i < cameras; ++i) add(std::to_string(i));
    run(100);
  }

  void add(const std::string& id) {
    CameraResource camera{.id = id, .uid = id};
    camera.camera.set_uri("rtsp://127.0.0.1/");
    camera.camera.set_profile("640x360@1");
    cameras_[id].resource = std::make_shared<CameraResource>(camera);
  }

  void run(int seconds) {
    for (const int end = now_ + seconds; now_ < end; ++now_) {
      for (int i = 0; i < std::ssize(workers_); ++i) step(i);
      place();
      for (auto& [id, camera] : cameras_) camera.unplaced += camera.resource->status.worker.empty() ? 1 : 0;
    }
  }

  // `away` overrides the kubelet's delay.
  void crash(int index, std::optional<int> away = {}) {
    Worker& worker = workers_.at(index);
    if (now_ - worker.started >= 600) worker.delay = 0;
    worker.restart = now_ + 2 + away.value_or(backs_off ? worker.delay : 0);
    worker.delay = std::clamp(2 * worker.delay, 10, 300);
    ++crashes;
  }

  int worker_of(const std::string& id) const { return std::stoi(cameras_.at(id).resource->status.worker); }

  std::vector<std::string> quarantined() const {
    std::vector<std::string> ids;
    for (const auto& [id, camera] : cameras_) {
      if (camera.resource->quarantine) ids.push_back(id);
    }
    return ids;
  }

  // Of any camera that crashes nothing.
  int longest_unplaced() const {
    int longest = 0;
    for (const auto& [id, camera] : cameras_)
      longest = std::max(longest, harmful.contains(id) ? 0 : camera.unplaced);
    return longest;
  }

  std::map<std::string, int> harmful;  // cameras, and how long after their start they crash a worker
  std::map<int, int> faulty;           // workers, and how long after starting any camera they crash
  bool backs_off = true;
  int crashes = 0;

 private:
  struct Worker {
    std::shared_ptr<const WorkerRecord> record;
    int started = 0;
    int renewed = 0;
    std::optional<int> restart;
    int delay = 0;
  };
  struct Camera {
    FleetView::Camera resource;
    int assigned = 0;
    int unplaced = 0;
  };

  void start(int index) {
    Worker& worker = workers_.at(index);
    const std::string name = std::to_string(index);
    worker.record = std::make_shared<WorkerRecord>(WorkerRecord{
        .name = name, .run = name + "@" + std::to_string(now_), .machine = testing::toy_machine(1000)});
    worker.started = worker.renewed = now_;
    worker.restart.reset();
  }

  template <typename Edit>
  void write(const std::string& id, const Edit& edit) {
    auto changed = std::make_shared<CameraResource>(*cameras_.at(id).resource);
    edit(*changed);
    changed->version = std::to_string(++version_);
    cameras_.at(id).resource = changed;
  }

  void step(int index) {
    Worker& worker = workers_.at(index);
    if (worker.restart == now_) start(index);
    if (worker.restart) return;
    if (now_ - worker.renewed >= 3) worker.renewed = now_;
    for (auto& [id, camera] : cameras_) {
      if (camera.resource->status.worker != worker.record->name) continue;
      const int ran = now_ - std::max(camera.assigned, worker.started);
      if (harmful.contains(id) && ran >= harmful.at(id)) return crash(index);
      if (faulty.contains(index) && ran >= faulty.at(index)) return crash(index);
      if (camera.resource->status.state != v1::Camera::STREAMING)
        write(id, [](CameraResource& changed) { changed.status.state = v1::Camera::STREAMING; });
    }
  }

  void place() {
    WorkerList listed;
    for (const Worker& worker : workers_) {
      const int silence = now_ - worker.renewed;
      listed.workers.push_back({.record = worker.record,
                                .alive = silence <= 15,
                                .late = silence > 7 && silence <= 15,
                                .silence = Seconds(silence)});
    }
    std::vector<FleetView::Camera> shown;
    shown.reserve(cameras_.size());
    for (const auto& [id, camera] : cameras_) shown.push_back(camera.resource);
    const auto snapshot = monitor_.snapshot(shown, listed, Instant(std::chrono::seconds(now_)));
    for (const StatusUpdate& update : updates_of(*snapshot)) {
      write(update.camera->id, [&](CameraResource& changed) { changed.status = update.status; });
      cameras_.at(update.camera->id).assigned = now_;
    }
    for (const Quarantine& each : snapshot->quarantines)
      write(each.camera->id, [&](CameraResource& changed) { changed.quarantine = each.why; });
  }

  WorkerMonitor monitor_{StreamInfo{}};
  std::vector<Worker> workers_;
  std::map<std::string, Camera> cameras_;
  int now_ = 0;
  int version_ = 0;
};

// Workers, how long the camera takes to crash one, and whether restarts are delayed.
using CrashSearchIn = ::testing::TestWithParam<std::tuple<int, int, bool>>;

TEST_P(CrashSearchIn, FindsTheOneCameraAmongSixtyAndNoOther) {
  const auto [workers, delay, backs_off] = GetParam();
  for (const char* id : {"0", "37", "9"}) {
    CrashingFleet fleet(workers, 60);
    fleet.backs_off = backs_off;
    fleet.harmful[id] = delay;
    for (int minute = 0; minute < 90 && fleet.quarantined().empty(); ++minute) fleet.run(60);
    const int crashes = fleet.crashes;
    fleet.run(600);
    EXPECT_THAT(fleet.quarantined(), ElementsAre(id));
    EXPECT_EQ(fleet.crashes, crashes);
    // Four before the first split, three splits in four, and four proofs. A worker that is back at once
    // starts the camera before it can be held, which repeats a crash of each split and proof.
    EXPECT_LE(crashes, 4 + (delay == 0 && !backs_off ? 2 : 1) * (3 + 4));
    if (workers > 1 && delay < 10) {
      EXPECT_LE(fleet.longest_unplaced(), 180);
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Fleets, CrashSearchIn,
                         ::testing::Combine(::testing::Values(1, 3), ::testing::Values(0, 4, 25),
                                            ::testing::Bool()));

TEST(CrashSearch, FindsTwoCameras) {
  CrashingFleet fleet(3, 30);
  fleet.harmful = {{"0", 1}, {"3", 2}};
  fleet.run(3600);
  EXPECT_THAT(fleet.quarantined(), ElementsAre("0", "3"));
}

TEST(CrashSearch, FindsANewCameraInThreeCrashes) {
  CrashingFleet fleet(3, 30);
  fleet.add("new");
  fleet.harmful["new"] = 1;
  fleet.run(600);
  EXPECT_THAT(fleet.quarantined(), ElementsAre("new"));
  EXPECT_EQ(fleet.crashes, 3);
  EXPECT_EQ(fleet.longest_unplaced(), 0);
}

TEST(CrashSearch, FindsASlowCrashWithoutHoldingAnyCamera) {
  CrashingFleet fleet(3, 30);
  fleet.harmful["7"] = 700;
  fleet.run(4 * 3600);
  EXPECT_THAT(fleet.quarantined(), ElementsAre("7"));
  EXPECT_EQ(fleet.longest_unplaced(), 0);
}

TEST(CrashSearch, AFaultyWorkerCondemnsAndDelaysNoCamera) {
  for (const int cameras : {3, 30}) {
    for (const int delay : {1, 20, 200}) {
      CrashingFleet fleet(3, cameras);
      fleet.faulty[0] = delay;
      fleet.run(3600);
      EXPECT_THAT(fleet.quarantined(), IsEmpty());
      EXPECT_EQ(fleet.longest_unplaced(), 0);
    }
  }
}

TEST(CrashSearch, AReleaseThatCrashesOnEveryCameraCondemnsNone) {
  CrashingFleet fleet(2, 4);
  fleet.faulty = {{0, 2}, {1, 2}};
  fleet.run(2 * 3600);
  EXPECT_THAT(fleet.quarantined(), IsEmpty());
}

TEST(CrashSearch, LosingTheNodeOfOneCameraAgainAndAgainDoesNotCondemnIt) {
  CrashingFleet fleet(4, 4);
  for (int i = 0; i < 3; ++i) {
    fleet.crash(fleet.worker_of("0"), 3600);
    fleet.run(80);
  }
  EXPECT_THAT(fleet.quarantined(), IsEmpty());
  EXPECT_EQ(fleet.longest_unplaced(), 0);
}

TEST(CrashSearch, ACameraThatStartsJustBeforeTwoNodesAreLostIsNotDelayed) {
  CrashingFleet fleet(3, 12);
  fleet.add("new");
  fleet.run(2);
  for (int i = 0; i < 2; ++i) {
    fleet.crash(fleet.worker_of("new"), 3600);
    fleet.run(20);
  }
  fleet.run(100);
  EXPECT_EQ(fleet.longest_unplaced(), 0);
}

}  // namespace
}  // namespace ocelli::fleet
