// Times the placing of a made-up fleet, pricing included, and counts what moves when one worker is lost.
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <climits>
#include <cmath>
#include <ctime>
#include <random>

#include "pipeline/media/profile.h"
#include "pipeline/resources/fleet/fleet_size.h"

namespace ocelli::bench {
namespace {

constexpr int camera_count = 100'000;
constexpr int worker_count = 500;
constexpr int site_count = 20;
constexpr Seconds target{5};
constexpr Waves one_wave{INT_MAX, INT_MAX};

struct Scenario {
  const char* name;
  double speed;    // of the workers; at 1 they just take the cameras
  int rate_steps;  // frame rates that each kind of camera is measured at
};

using Random = std::mt19937;

double near_one(Random& random) {
  return 0.9 + 0.2 * static_cast<double>(random() % 1000) / 1000;
}

// Four kinds, of which one has no GPU. As in a real fleet, no two are calibrated alike.
Machine made_up_machine(int index, double speed, Random& random) {
  constexpr double pixels = 1920 * 1080;
  constexpr std::array power = {1.0, 2.0, 4.0, 0.0};
  const double gpu = power.at(index % power.size()) * speed * near_one(random);
  Machine machine{.limits = {.headroom = 0.1}};
  Calibration& costs = machine.costs.calibration;
  costs.gpu = gpu > 0;
  costs.software.fill(
      DecodingCosts{.cpu_seconds = {1e-4, 3e-3 * near_one(random) / pixels}, .host_bytes = {1e6, 12}});
  costs.model_bytes = {{{0, 4}, {0, 60}, {0, 40}}};
  const double pixel = (costs.gpu ? 6e-5 / gpu : 4e-3) / pixels;
  costs.analysis = {.plain = {0, pixel}, .shrink = pixel / 8, .mog2 = pixel, .robust = {0, 2 * pixel}};
  costs.analysis.separable_filter.fill(pixel / 2);
  Amounts& limit = machine.limits.total;
  limit = {{1, 300, 2e10, 1, 2.4e10 * std::max(gpu, 1.0), 32 * speed, 1.28e11, 65536, 0, 1e11, 8}};
  if (costs.gpu) {
    costs.hardware[0] = DecodingCosts{.engine_seconds = {0, 4e-4 / gpu / pixels}, .device_bytes = {8e6, 12}};
    costs.hardware[1] = DecodingCosts{.engine_seconds = {0, 3e-4 / gpu / pixels}, .device_bytes = {8e6, 12}};
    costs.link = {limit[Resource::link], 1.5};
    machine.costs.caps = stored_caps(costs);
    machine.limits.watermark = 128;
  }
  return machine;
}

struct Wish {
  Workload workload;
  bool guessed = false;
  NodeLabels selector;
  int priority = 0;
};

Wish made_up_camera(int rate_steps, Random& random) {
  static const std::array profiles = {parse_profile("1920x1080@25:h264"), parse_profile("1920x1080@15:h265"),
                                      parse_profile("1280x720@25:h264"),  parse_profile("2560x1440@20:h265"),
                                      parse_profile("640x360@15:h264"),   parse_profile("704x576@12:h264"),
                                      parse_profile("3840x2160@15:h265"), parse_profile("640x480@10:mjpeg")};
  const auto one_in = [&](unsigned count) { return random() % count == 0; };
  Wish wish{.guessed = one_in(20), .priority = static_cast<int>(random() % 5)};
  if (!wish.guessed) {
    StreamInfo& stream = wish.workload.stream = profiles.at(random() % profiles.size());
    stream.fps -= 0.1 * static_cast<double>(random() % rate_steps);
    if (rate_steps > 1)
      stream.bits_per_second = std::llround(static_cast<double>(bit_rate(stream)) * near_one(random));
  }
  AnalysisSettings& analysis = wish.workload.analysis;
  analysis.background.model = static_cast<BackgroundModel>(random() % 3);
  analysis.edges.low = static_cast<double>(random() % 100);
  if (one_in(3)) analysis.fps = 5;
  if (one_in(10)) analysis.filter.kind = FilterKind::gaussian;
  if (one_in(10) && wish.workload.stream.codec != Codec::mjpeg)
    wish.workload.decoder = DecoderChoice::hardware;
  if (one_in(2)) wish.selector["site"] = std::to_string(random() % site_count);
  return wish;
}

struct Times {
  Seconds wall;
  double cpu_seconds;

  std::string text() const { return fmt::format("{:.2f} ({:.2f})", wall.count(), cpu_seconds); }
};

template <typename Work>
Times timed(Work work) {
  const Instant start = std::chrono::steady_clock::now();
  const std::clock_t cpu_start = std::clock();
  work();
  return {std::chrono::steady_clock::now() - start,
          static_cast<double>(std::clock() - cpu_start) / CLOCKS_PER_SEC};
}

// Returns whether it met the target, and moved no camera of another worker.
bool run(const Scenario& scenario) {
  Random random(1);
  std::vector<Machine> machines;
  std::vector<Wish> wishes;
  for (int i = 0; i < worker_count; ++i) machines.push_back(made_up_machine(i, scenario.speed, random));
  for (int i = 0; i < camera_count; ++i) wishes.push_back(made_up_camera(scenario.rate_steps, random));

  CameraClasses classes;
  std::vector<FleetWorker> workers;
  std::vector<FleetCamera> cameras;
  int pending = 0;
  int needed = 0;
  const auto plan = [&] {
    FleetPlan made = plan_fleet(workers, cameras, one_wave);
    pending = made.pending;
    needed = workers_needed(made, cameras, 0);
    return std::move(made.changes);
  };
  std::vector<Reassignment> changes;
  const Times placing = timed([&] {
    for (int i = 0; i < worker_count; ++i) {
      workers.push_back({std::to_string(i),
                         {{"site", std::to_string(i * site_count / worker_count)}},
                         std::make_shared<WorkerCosts>(machines[i])});
    }
    for (const Wish& wish : wishes) {
      cameras.push_back(
          {.kind = classes.of(wish.workload, wish.guessed, wish.selector).get(), .priority = wish.priority});
    }
    changes = plan();
  });
  const std::string outcome = fmt::format("{:>8} {:>7}", pending, needed);
  for (const Reassignment& change : changes) cameras[change.camera].worker = change.worker;

  constexpr int lost = 2;  // of the largest kind
  workers[lost].state = FleetWorker::State::dead;
  const Times replacing = timed([&] { changes = plan(); });
  const auto changed = [&](auto wanted) {
    return std::ranges::count_if(changes, [&](const Reassignment& change) {
      return wanted(cameras[change.camera].worker, change.worker);
    });
  };
  const auto others = changed([](int from, int) { return from != lost && from != no_worker; });
  fmt::print("{:<22} {:>8} {:>13} {} | {:>8} {:>6} {:>13} {:>13}\n", scenario.name, classes.size(),
             placing.text(), outcome, std::ranges::count(cameras, lost, &FleetCamera::worker),
             changed([](int from, int to) { return from == lost && to != no_worker; }), others,
             replacing.text());
  return placing.wall < target && others == 0;
}

}  // namespace
}  // namespace ocelli::bench

int main() try {
  using namespace ocelli::bench;
  fmt::print(
      "{} cameras on {} workers; the target is {} s. Times are seconds (of CPU). Right: one worker is "
      "lost.\n",
      camera_count, worker_count, target.count());
  fmt::print("{:<22} {:>8} {:>13} {:>8} {:>7} | {:>8} {:>6} {:>13} {:>13}\n", "Fleet", "Classes", "Placing",
             "Pending", "Needed", "It had", "Moved", "Others moved", "Planning");
  bool met = true;
  for (const Scenario& scenario :
       {Scenario{"declared profiles", 1, 1}, Scenario{"measured profiles", 1, 10},
        Scenario{"declared, too small", 0.4, 1}, Scenario{"measured, too small", 0.4, 10}}) {
    met = run(scenario) && met;
  }
  return met ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
