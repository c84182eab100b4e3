#include "service/fleet/worker_monitor.h"

#include <algorithm>
#include <utility>

#include "service/model/workload.h"
#include "service/node/known_stream.h"

namespace ocelli::fleet {
namespace {

using State = FleetWorker::State;

// An edit may have changed the URI, and with no worker nobody else would notice.
bool edited_while_pending(const CameraResource& camera) {
  return camera.status.worker.empty() && camera.status.observed_generation != camera.generation;
}

std::string learned_of(const CameraResource& camera) {
  return edited_while_pending(camera) ? "" : camera.status.learned_profile;
}

std::string learned_main_of(const CameraResource& camera) {
  return edited_while_pending(camera) ? "" : camera.status.learned_main_profile;
}

bool same_spec(const CameraResource& a, const CameraResource& b) {
  return a.uid == b.uid && a.generation == b.generation;
}

State state_of(const SeenWorker& worker) {
  if (!worker.alive) return State::dead;
  if (worker.record->draining) return State::draining;
  return worker.late || !worker.readable ? State::late : State::ready;
}

// A StatefulSet's name, and then the ordinal as a number.
auto pod_order(std::string_view name) {
  const std::size_t digits = name.find_last_not_of("0123456789") + 1;
  return std::tuple(name.substr(0, digits), name.size(), name.substr(digits));
}

}  // namespace

int FleetSnapshot::camera_index(const std::string& id) const {
  const auto found = std::ranges::lower_bound(resources, id, {}, &CameraResource::id);
  return found != resources.end() && (*found)->id == id ? static_cast<int>(found - resources.begin()) : -1;
}

int FleetSnapshot::worker_index(const std::string& name) const {
  const auto found = std::ranges::find(workers, name, &FleetWorker::name);
  return found != workers.end() ? static_cast<int>(found - workers.begin()) : no_worker;
}

StatusUpdate update_for(FleetView::Camera camera, const std::string& worker, const std::string& reason) {
  const CameraStanding status{.worker = worker,
                              .state = worker.empty() ? v1::Camera::PENDING : v1::Camera::CONNECTING,
                              .reason = worker.empty() ? reason : "assigned to " + worker,
                              .learned_profile = learned_of(*camera),
                              .observed_generation = camera->generation,
                              .learned_main_profile = learned_main_of(*camera)};
  return {std::move(camera), status};
}

std::shared_ptr<const CameraClass> WorkerMonitor::class_of(const CameraResource& resource) {
  const v1::Camera& camera = resource.camera;
  const bool usable = resource.problem.empty();
  const KnownStream stream = KnownStream::of(usable ? camera.profile() : "", learned_of(resource));
  Workload workload = usable ? workload_of(camera) : Workload{};
  workload.stream = stream.profile.value_or(assumed_);
  if (workload.main)
    workload.main =
        KnownStream::of(camera.main_profile(), learned_main_of(resource)).profile.value_or(*workload.main);
  return classes_.of(workload, !stream.profile,
                     {camera.node_selector().begin(), camera.node_selector().end()});
}

std::vector<FleetWorker> WorkerMonitor::workers_of(const WorkerList& listed) {
  std::vector<FleetWorker> workers;
  std::unordered_map<std::string, CostedWorker> costed;
  for (const SeenWorker& seen : listed.workers) {
    const WorkerRecord& record = *seen.record;
    CostedWorker& entry = costed[record.name] = std::move(workers_[record.name]);
    if (entry.record != seen.record) {
      entry = {seen.record, seen.readable ? std::make_shared<WorkerCosts>(record.machine) : nullptr};
    }
    workers.push_back({record.name, record.node_labels, entry.costs, state_of(seen)});
  }
  workers_ = std::move(costed);
  for (const std::string& name : listed.awaited) workers.push_back({.name = name, .state = State::late});
  std::ranges::sort(workers, {}, [](const FleetWorker& worker) { return pod_order(worker.name); });
  return workers;
}

// The camera as it is by now.
FleetView::Camera WorkerMonitor::recall(const FleetView::Camera& shown, CameraHistory& history, Instant now) {
  history.snapshot = snapshots_;
  history.shown = shown;
  if (const Written* const written = history.written.get()) {
    const bool behind = std::ranges::find(written->replaced, shown->version) != written->replaced.end();
    if (!behind || now - written->doubted_since.value_or(now) > doubt) history.written.reset();
  }
  FleetView::Camera camera = history.written ? history.written->camera : shown;
  if (!history.refusals.empty() &&
      (camera->status.worker.empty() || camera->status.real_time.has_value() || !history.costed ||
       !same_spec(*history.costed, *camera) || now - history.assigned.value_or(now) > refusal_life)) {
    history.refusals.clear();
  }
  if (history.costed == camera) return camera;
  if (!history.costed || !same_spec(*history.costed, *camera) ||
      learned_of(*history.costed) != learned_of(*camera) ||
      learned_main_of(*history.costed) != learned_main_of(*camera)) {
    history.kind = class_of(*camera);
  }
  history.costed = camera;
  return camera;
}

void WorkerMonitor::set_leading(bool leading) {
  if (std::exchange(leading_, leading) && !leading) search_.forget();
}

// Keeps a camera that crashes workers, or may, from running beside the others.
void WorkerMonitor::isolate(const FleetView::Camera& resource, FleetSnapshot& snapshot, FleetCamera& camera) {
  using Measure = CrashSearch::Measure;
  const Measure measure = search_.measure_for(resource->id);
  if (measure == Measure::move) camera.parked = true;  // which leaves only for a worker with room
  std::optional<std::string> why = resource->quarantine;
  if (measure == Measure::quarantine) {
    why = "workers crashed " + std::to_string(search_.crashes_of(resource->id)) + " times after starting it";
    snapshot.quarantines.push_back({resource, *why});
  }
  if (!why && measure != Measure::hold) return;
  camera.problem = cameras_.at(resource->id).withheld =
      why ? "quarantined: " + *why + "; 'ocelli cameras move " + resource->id + "' releases it"
          : "waits for its turn to start, since one of the cameras that ran with it crashes workers";
  if (std::exchange(camera.worker, no_worker) != no_worker) camera.reason = {};
}

std::unique_ptr<FleetSnapshot> WorkerMonitor::snapshot(std::vector<FleetView::Camera> cameras,
                                                       const WorkerList& listed, Instant now) {
  ++snapshots_;
  auto snapshot = std::make_unique<FleetSnapshot>();
  snapshot->workers = workers_of(listed);
  snapshot->resources = std::move(cameras);
  std::unordered_map<std::string, int> index;
  for (int i = 0; i < std::ssize(snapshot->workers); ++i) index[snapshot->workers[i].name] = i;
  // Those that are gone altogether. Their cameras must be taken from them, as from any dead worker.
  const auto worker_named = [&](const std::string& name) {
    const auto [entry, added] = index.try_emplace(name, static_cast<int>(snapshot->workers.size()));
    if (added) snapshot->workers.push_back({.name = name, .state = State::dead});
    return entry->second;
  };

  snapshot->cameras.reserve(snapshot->resources.size());
  for (FleetView::Camera& resource : snapshot->resources) {
    CameraHistory& history = cameras_[resource->id];
    resource = recall(resource, history, now);
    const CameraStanding& status = resource->status;
    snapshot->cameras.push_back(
        {.kind = history.kind.get(),
         .worker = status.worker.empty() ? no_worker : worker_named(status.worker),
         .priority = resource->problem.empty() ? resource->camera.priority() : 0,
         .arrival = resource->camera.create_time().seconds(),
         .forced = resource->forced,
         .parked = status.state == v1::Camera::PARKED,
         .starting = status.state == v1::Camera::CONNECTING && history.assigned &&
                     now - *history.assigned < wave_patience,
         .problem = resource->problem,
         .reason = edited_while_pending(*resource) ? std::string_view() : status.reason,
         .refusals = history.refusals});
  }
  if (leading_) search_.observe(snapshot->resources, listed, now);
  for (std::size_t i = 0; i < snapshot->cameras.size(); ++i)
    isolate(snapshot->resources[i], *snapshot, snapshot->cameras[i]);
  if (cameras_.size() > snapshot->cameras.size()) {
    std::erase_if(cameras_, [&](const auto& entry) { return entry.second.snapshot != snapshots_; });
  }
  classes_.sweep();
  snapshot->plan = plan_fleet(snapshot->workers, snapshot->cameras);
  return snapshot;
}

std::vector<StatusUpdate> updates_of(const FleetSnapshot& snapshot) {
  std::vector<StatusUpdate> planned;
  for (const Reassignment& change : snapshot.plan->changes) {
    const std::string target = change.worker == no_worker ? "" : snapshot.workers[change.worker].name;
    StatusUpdate& update =
        planned.emplace_back(update_for(snapshot.resources[change.camera], target, change.reason));
    const FleetCamera& camera = snapshot.cameras[change.camera];
    if (camera.parked && camera.worker != no_worker && snapshot.workers[camera.worker].lasts()) {
      update.refusal = {snapshot.workers[camera.worker].name, snapshot.plan->running[camera.worker]};
    }
  }
  return planned;
}

void WorkerMonitor::wrote(const StatusUpdate& update, const std::string& version, Instant now) {
  CameraHistory& history = cameras_[update.camera->id];
  auto after = std::make_shared<CameraResource>(*update.camera);
  after->status = update.status;
  if (!version.empty()) after->version = version;
  if (!history.written) history.written = std::make_unique<Written>();
  Written& written = *history.written;
  written.camera = std::move(after);
  written.replaced.push_back(update.camera->version);
  if (history.shown) written.replaced.push_back(history.shown->version);
  written.doubted_since = version.empty() ? std::optional(now) : std::nullopt;
  history.assigned = now;
  if (!update.refusal) return;
  std::erase_if(history.refusals, [&](const Refusal& old) { return old.worker == update.refusal->worker; });
  history.refusals.push_back(*update.refusal);
}

}  // namespace ocelli::fleet
