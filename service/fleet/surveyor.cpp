#include "service/fleet/surveyor.h"

#include <algorithm>
#include <utility>

#include "pipeline/calibration/known_stream.h"
#include "service/model/convert.h"
#include "service/model/evidence_policy.h"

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

int Survey::camera_index(const std::string& id) const {
  const auto found = std::ranges::lower_bound(resources, id, {}, &CameraResource::id);
  return found != resources.end() && (*found)->id == id ? static_cast<int>(found - resources.begin()) : -1;
}

int Survey::worker_index(const std::string& name) const {
  const auto found = std::ranges::find(workers, name, &FleetWorker::name);
  return found != workers.end() ? static_cast<int>(found - workers.begin()) : no_worker;
}

Order order_for(FleetView::Camera camera, const std::string& worker, const std::string& reason) {
  const CameraStanding status{.worker = worker,
                              .state = worker.empty() ? v1::Camera::PENDING : v1::Camera::CONNECTING,
                              .reason = worker.empty() ? reason : "assigned to " + worker,
                              .learned_profile = learned_of(*camera),
                              .observed_generation = camera->generation};
  return {std::move(camera), status};
}

std::shared_ptr<const CameraClass> Surveyor::class_of(const CameraResource& resource) {
  const v1::Camera& camera = resource.camera;
  const bool usable = resource.problem.empty();
  const KnownStream stream = KnownStream::of(usable ? camera.profile() : "", learned_of(resource));
  Workload workload{stream.profile.value_or(assumed_)};
  if (usable) {
    workload.analysis = to_settings(camera.analysis());
    workload.decoder = to_choice(camera.decoder());
    workload.history = evidence_policy(camera).history();
  }
  return classes_.of(workload, !stream.profile,
                     {camera.node_selector().begin(), camera.node_selector().end()});
}

std::vector<FleetWorker> Surveyor::workers_of(const RollCall& roll) {
  std::vector<FleetWorker> workers;
  std::unordered_map<std::string, Priced> priced;
  for (const SeenWorker& seen : roll.workers) {
    const WorkerRecord& record = *seen.record;
    Priced& entry = priced[record.name] = std::move(workers_[record.name]);
    if (entry.record != seen.record) {
      entry = {seen.record, seen.readable ? std::make_shared<WorkerCosts>(record.machine) : nullptr};
    }
    workers.push_back({record.name, record.node_labels, entry.prices, state_of(seen)});
  }
  workers_ = std::move(priced);
  for (const std::string& name : roll.awaited) workers.push_back({.name = name, .state = State::late});
  std::ranges::sort(workers, {}, [](const FleetWorker& worker) { return pod_order(worker.name); });
  return workers;
}

// The camera as it is by now.
FleetView::Camera Surveyor::recall(const FleetView::Camera& shown, Memory& memory, Instant now) {
  memory.survey = surveys_;
  memory.shown = shown;
  if (const Written* const written = memory.written.get()) {
    const bool behind = std::ranges::find(written->replaced, shown->version) != written->replaced.end();
    if (!behind || now - written->doubted_since.value_or(now) > doubt) memory.written.reset();
  }
  FleetView::Camera camera = memory.written ? memory.written->camera : shown;
  if (!memory.refusals.empty() &&
      (camera->status.worker.empty() || camera->status.real_time.has_value() || !memory.priced ||
       !same_spec(*memory.priced, *camera) || now - memory.assigned.value_or(now) > refusal_life)) {
    memory.refusals.clear();
  }
  if (memory.priced == camera) return camera;
  if (!memory.priced || !same_spec(*memory.priced, *camera) ||
      learned_of(*memory.priced) != learned_of(*camera)) {
    memory.kind = class_of(*camera);
  }
  memory.priced = camera;
  return camera;
}

void Surveyor::set_leading(bool leading) {
  if (std::exchange(leading_, leading) && !leading) search_.forget();
}

// Keeps a camera that crashes workers, or may, from running beside the others.
void Surveyor::isolate(const FleetView::Camera& resource, Survey& survey, FleetCamera& camera) {
  using Measure = CrashSearch::Measure;
  const Measure measure = search_.measure_for(resource->id);
  if (measure == Measure::move) camera.parked = true;  // which leaves only for a worker with room
  std::optional<std::string> why = resource->quarantine;
  if (measure == Measure::quarantine) {
    why = "workers crashed " + std::to_string(search_.crashes_of(resource->id)) + " times after starting it";
    survey.quarantines.push_back({resource, *why});
  }
  if (!why && measure != Measure::hold) return;
  camera.problem = cameras_.at(resource->id).withheld =
      why ? "quarantined: " + *why + "; 'ocelli cameras move " + resource->id + "' releases it"
          : "waits for its turn to start, since one of the cameras that ran with it crashes workers";
  if (std::exchange(camera.worker, no_worker) != no_worker) camera.reason = {};
}

std::unique_ptr<Survey> Surveyor::survey(std::vector<FleetView::Camera> cameras, const RollCall& roll,
                                         Instant now) {
  ++surveys_;
  auto survey = std::make_unique<Survey>();
  survey->workers = workers_of(roll);
  survey->resources = std::move(cameras);
  std::unordered_map<std::string, int> index;
  for (int i = 0; i < std::ssize(survey->workers); ++i) index[survey->workers[i].name] = i;
  // Those that are gone altogether. Their cameras must be taken from them, as from any dead worker.
  const auto worker_named = [&](const std::string& name) {
    const auto [entry, added] = index.try_emplace(name, static_cast<int>(survey->workers.size()));
    if (added) survey->workers.push_back({.name = name, .state = State::dead});
    return entry->second;
  };

  survey->cameras.reserve(survey->resources.size());
  for (FleetView::Camera& resource : survey->resources) {
    Memory& memory = cameras_[resource->id];
    resource = recall(resource, memory, now);
    const CameraStanding& status = resource->status;
    survey->cameras.push_back({.kind = memory.kind.get(),
                               .worker = status.worker.empty() ? no_worker : worker_named(status.worker),
                               .priority = resource->problem.empty() ? resource->camera.priority() : 0,
                               .arrival = resource->camera.create_time().seconds(),
                               .forced = resource->forced,
                               .parked = status.state == v1::Camera::PARKED,
                               .starting = status.state == v1::Camera::CONNECTING && memory.assigned &&
                                           now - *memory.assigned < wave_patience,
                               .problem = resource->problem,
                               .reason = edited_while_pending(*resource) ? std::string_view() : status.reason,
                               .refusals = memory.refusals});
  }
  if (leading_) search_.observe(survey->resources, roll, now);
  for (std::size_t i = 0; i < survey->cameras.size(); ++i)
    isolate(survey->resources[i], *survey, survey->cameras[i]);
  if (cameras_.size() > survey->cameras.size()) {
    std::erase_if(cameras_, [&](const auto& entry) { return entry.second.survey != surveys_; });
  }
  classes_.sweep();
  survey->plan = plan_fleet(survey->workers, survey->cameras);
  return survey;
}

std::vector<Order> orders_of(const Survey& survey) {
  std::vector<Order> orders;
  for (const Reassignment& change : survey.plan->changes) {
    const std::string target = change.worker == no_worker ? "" : survey.workers[change.worker].name;
    Order& order = orders.emplace_back(order_for(survey.resources[change.camera], target, change.reason));
    const FleetCamera& camera = survey.cameras[change.camera];
    if (camera.parked && camera.worker != no_worker && survey.workers[camera.worker].lasts()) {
      order.refusal = {survey.workers[camera.worker].name, survey.plan->running[camera.worker]};
    }
  }
  return orders;
}

void Surveyor::wrote(const Order& order, const std::string& version, Instant now) {
  Memory& memory = cameras_[order.camera->id];
  auto after = std::make_shared<CameraResource>(*order.camera);
  after->status = order.status;
  if (!version.empty()) after->version = version;
  if (!memory.written) memory.written = std::make_unique<Written>();
  Written& written = *memory.written;
  written.camera = std::move(after);
  written.replaced.push_back(order.camera->version);
  if (memory.shown) written.replaced.push_back(memory.shown->version);
  written.doubted_since = version.empty() ? std::optional(now) : std::nullopt;
  memory.assigned = now;
  if (!order.refusal) return;
  std::erase_if(memory.refusals, [&](const Refusal& old) { return old.worker == order.refusal->worker; });
  memory.refusals.push_back(*order.refusal);
}

}  // namespace ocelli::fleet
