#include "service/fleet/api/metrics.h"

#include "service/model/text.h"
#include "service/outputs/metrics/scrape.h"

namespace ocelli::fleet {
namespace {

const char* state_of(const SeenWorker& worker) {
  if (worker.record->stopped) return "stopped";
  if (!worker.alive) return "dead";
  return worker.record->draining ? "draining" : "ready";
}

void add_fleet(Scrape& scrape, const ControllerParts& parts) {
  std::map<std::string, int> workers = {{"ready", 0}, {"draining", 0}, {"dead", 0}, {"stopped", 0}};
  for (const auto& worker : parts.view.workers()) ++workers[state_of(worker)];
  for (const auto& [state, count] : workers) {
    scrape.add("ocelli_fleet_workers", "Workers, by what their Leases say.", {{"state", state}}, count);
  }
  scrape.add("ocelli_fleet_workers_needed", "For all the cameras, with headroom and spares.", {},
             parts.placer.status().needed_workers);

  std::map<int, int> cameras;
  int quarantined = 0;
  for (const auto& camera : parts.view.cameras())
    ++(camera->quarantine ? quarantined : cameras[camera->status.state]);
  const auto add_cameras = [&](const std::string& state, int count) {
    scrape.add("ocelli_fleet_cameras", "Cameras, by the state in their resources.", {{"state", state}},
               count);
  };
  for (int state = v1::Camera::CONNECTING; state <= v1::Camera::State_MAX; ++state)
    add_cameras(lower_case(v1::Camera::State_Name(state)), cameras[state]);
  add_cameras("quarantined", quarantined);
}

}  // namespace

std::string render_metrics(const ControllerParts& parts, int subscribers) {
  Scrape scrape({});
  add_process(scrape, subscribers);
  const bool filled = parts.view.filled();
  scrape.add("ocelli_fleet_leader", "1 on the controller that places cameras.", {}, parts.election.leading());
  scrape.add("ocelli_fleet_kubernetes_up", "0 while the controller cannot read Kubernetes.", {},
             filled && parts.view.problem().empty());
  scrape.add("ocelli_fleet_assignments_total", "Assignments of cameras that this controller has written.", {},
             parts.placer.status().assignments);
  scrape.add("ocelli_fleet_worker_crashes_total",
             "Workers with cameras that ended unasked or went silent, while this controller led.", {},
             parts.placer.status().worker_crashes);
  // Or an autoscaler would take a controller that has just started for a fleet without cameras.
  if (filled) add_fleet(scrape, parts);
  return scrape.text();
}

}  // namespace ocelli::fleet
