#pragma once

#include <algorithm>
#include <deque>

#include "pipeline/resources/fleet/plan.h"

namespace ocelli::testing {

// No GPU. A camera takes one core for each frame a second, and nothing else that can run out.
inline Machine toy_machine(double cores, double headroom = 0) {
  Machine machine{.limits = {.headroom = headroom}};
  machine.costs.calibration.software.fill(DecodingCosts{});
  machine.costs.calibration.live = {.capture = {1, 0}, .engine_seconds = 0};
  machine.limits.total.values.fill(HUGE_VAL);
  machine.limits.total[Resource::host_cpu] = cores;
  return machine;
}

// Workers and cameras, to which plans are applied as the controller and the workers would.
struct ToyFleet {
  CameraClasses classes;
  std::vector<FleetWorker> workers;
  std::vector<FleetCamera> cameras;
  std::deque<std::string> reasons;
  Waves waves{1'000'000, 1'000'000};

  void add_worker(const Machine& machine, const NodeLabels& labels = {}) {
    workers.push_back({"w" + std::to_string(workers.size()), labels, std::make_shared<WorkerCosts>(machine)});
  }

  void add_workers(std::initializer_list<double> cores, const NodeLabels& labels = {}) {
    for (const double each : cores) add_worker(toy_machine(each), labels);
  }

  const CameraClass* costing(double cores, const NodeLabels& selector = {}, bool guessed = false) {
    return classes.of({{.fps = cores}}, guessed, selector).get();
  }

  void add_cameras(int count, FleetCamera camera) {
    for (int i = 0; i < count; ++i) {
      camera.arrival = std::ssize(cameras);
      cameras.push_back(camera);
    }
  }

  FleetPlan plan() const { return plan_fleet(workers, cameras, waves); }

  std::vector<Reassignment> step() {
    std::vector<Reassignment> changes = plan().changes;
    for (const Reassignment& change : changes) {
      FleetCamera& camera = cameras[change.camera];
      camera.worker = change.worker;
      camera.reason = reasons.emplace_back(change.reason);
      camera.parked = false;
      camera.starting = change.worker != no_worker;
    }
    return changes;
  }

  std::vector<int> counts() const {
    std::vector<int> counts(workers.size());
    for (const FleetCamera& camera : cameras) {
      if (camera.worker != no_worker) ++counts[camera.worker];
    }
    return counts;
  }
};

}  // namespace ocelli::testing
