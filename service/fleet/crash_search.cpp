#include "service/fleet/crash_search.h"

#include <algorithm>
#include <utility>

#include "pipeline/resources/fleet/fleet.h"

namespace ocelli::fleet {
namespace {

using namespace std::chrono_literals;

// A worker renews its Lease every 3 s, so it crashed within this time of its last sign of life.
constexpr auto crash_after_sign = 4s;
// A lost node, or two, must not delay any camera.
constexpr int crashes_to_split = 3;
constexpr int strong_proof = 2;
constexpr int proof_needed = 2 * strong_proof;
// A crash this soon after a start is unlikely to be chance.
constexpr auto prompt_crash = 15s;
// Cameras are not watched while they wait for their turn, which is too dear for finding a slower crash.
constexpr auto slowest_crash_for_turns = 30s;
constexpr std::size_t turns = 4;
constexpr auto move_patience = 10s;
constexpr Seconds longest_window = 2h;

// A crash came `survived` after a start. Cameras that ran for this long before that start did not cause it.
Seconds head_start(Seconds survived) {
  return survived / 2 + 5s;
}

// For how long to wait for the same crash. It leaves a head start, however the renewals fall.
Seconds window_for(Seconds survived) {
  return std::min<Seconds>(2 * (survived + crash_after_sign) + 5s, longest_window);
}

Instant after(Instant start, Seconds time) {
  return start + std::chrono::duration_cast<Instant::duration>(time);
}

bool may_run_somewhere(const CameraResource& camera, const WorkerList& listed) {
  const NodeLabels selector(camera.camera.node_selector().begin(), camera.camera.node_selector().end());
  return std::ranges::any_of(listed.workers, [&](const SeenWorker& worker) {
    return worker.alive && !worker.late && matches(selector, worker.record->node_labels);
  });
}

}  // namespace

void CrashSearch::observe(const std::vector<FleetView::Camera>& cameras, const WorkerList& listed,
                          Instant now) {
  const Instant before = std::exchange(now_, now);
  ++observations_;
  for (const auto& camera : cameras) {
    Suspicion& suspicion = follow(*camera).suspicion;
    // Or every turn would pass while the only worker waits for its restart, and all would start together.
    if (before < suspicion.last_turn && !may_run_somewhere(*camera, listed)) {
      if (before < suspicion.held_until) suspicion.held_until += now - before;
      suspicion.last_turn += now - before;
    }
  }
  if (cameras_.size() > cameras.size())
    std::erase_if(cameras_, [&](const auto& each) { return each.second.observation != observations_; });
  for (const SeenWorker& worker : listed.workers) follow(worker);
  if (runs_.size() > listed.workers.size()) {
    std::erase_if(runs_, [&](const auto& each) {
      return std::ranges::none_of(listed.workers,
                                  [&](const auto& seen) { return seen.record->name == each.first; });
    });
  }
}

CrashSearch::Camera& CrashSearch::follow(const CameraResource& resource) {
  Camera& camera = cameras_[resource.id];
  // One that is released from quarantine starts with a clean record.
  if (camera.uid != resource.uid || resource.quarantine) camera = {.uid = resource.uid};
  camera.observation = observations_;
  const CameraStanding& status = resource.status;
  const bool runs = !resource.camera.paused() && status.state != v1::Camera::PARKED;
  const std::string_view worker = runs ? status.worker : std::string_view();
  Suspicion& suspicion = camera.suspicion;
  if (worker != camera.worker) suspicion.moves_until = {};
  if (worker != camera.worker || resource.generation != camera.generation) {
    camera.worker = worker;
    camera.generation = resource.generation;
    camera.started = now_;
  }
  camera.streaming = status.state == v1::Camera::STREAMING || status.state == v1::Camera::FROZEN;
  if (suspicion.crashes == 0 || suspicion.guilty) return camera;
  const auto run = runs_.find(camera.worker);
  if (run != runs_.end() && run->second.last_sign - camera.started >= suspicion.window) suspicion = {};
  return camera;
}

void CrashSearch::follow(const SeenWorker& worker) {
  if (!worker.readable) return;
  const WorkerRecord& record = *worker.record;
  Run& run = runs_.try_emplace(record.name, Run{.id = record.run, .since = now_}).first->second;
  if (record.run != run.id) {
    // Two workers of one name take turns with its Lease.
    const bool namesake = record.run == run.previous_id;
    if (namesake) retract(record.run);
    const bool held = !namesake && !run.ended && !run.draining && charge(record.name, run);
    run = {.id = record.run, .previous_id = run.id, .since = now_, .inherited_suspects = held};
    for (auto& [id, camera] : cameras_) {
      if (camera.worker == record.name) camera.started = now_;
    }
  }
  run.draining = record.draining && !record.failed;
  if (!run.ended) run.last_sign = after(now_, -worker.silence);
  if (!worker.alive) {
    if (!std::exchange(run.ended, true) && !run.draining) charge(record.name, run);
  } else if (!worker.late && std::exchange(run.ended, false)) {
    retract(run.id);  // it only hung, or lost Kubernetes
  }
}

// Returns whether cameras are held for it.
bool CrashSearch::charge(const std::string& worker, const Run& run) {
  std::vector<Camera*> present;
  for (auto& [id, camera] : cameras_) {
    if (camera.worker == worker && camera.started <= run.last_sign + crash_after_sign)
      present.push_back(&camera);
  }
  if (present.empty()) return false;
  ++crashes_;
  if (run.inherited_suspects && run.last_sign <= run.since + crash_after_sign) return false;

  const Instant latest = std::ranges::max(present, {}, &Camera::started)->started;
  const Seconds survived = std::max<Seconds>(run.last_sign - latest, 0s);
  std::vector<Camera*> charged;
  bool witnessed = false;
  for (Camera* const camera : present) {
    if (latest - camera->started >= head_start(survived)) {
      witnessed |= camera->streaming;
      continue;
    }
    charged.push_back(camera);
    Suspicion& suspicion = camera->suspicion;
    if (suspicion.crashes++ == 0) suspicion.worker = worker;
    suspicion.followed |= suspicion.worker != worker;
    suspicion.run = run.id;
    suspicion.window = window_for(survived);
  }
  if (charged.size() == 1) judge(*charged.front(), run, survived, witnessed);
  return split(charged, survived, !run.ended);
}

// Of the only camera that is charged with a crash.
void CrashSearch::judge(Camera& camera, const Run& run, Seconds survived, bool witnessed) {
  Suspicion& suspicion = camera.suspicion;
  if (witnessed) {
    suspicion.proof += survived <= prompt_crash ? strong_proof : 1;
  } else if (camera.started - run.since >= head_start(survived)) {
    ++suspicion.proof;  // the worker was sound while it was idle, which says less
  }
  // A release that crashes on every camera must not have them all quarantined.
  const bool others_run =
      witnessed || cameras_.size() == 1 || std::ranges::any_of(cameras_, [](const auto& each) {
        const Camera& other = each.second;
        return other.streaming && other.suspicion.crashes == 0;
      });
  suspicion.guilty = suspicion.crashes >= crashes_to_split && suspicion.proof >= proof_needed && others_run;
}

// Only those that were there at the most crashes. Returns whether it holds any.
bool CrashSearch::split(const std::vector<Camera*>& charged, Seconds survived, bool restarted) {
  const bool in_turns = survived <= slowest_crash_for_turns;
  const int most = std::ranges::max(charged, {}, [](const Camera* each) {
                     return each->suspicion.crashes;
                   })->suspicion.crashes;
  std::vector<Suspicion*> suspects;
  for (Camera* const camera : charged) {
    if (camera->suspicion.crashes == most) suspects.push_back(&camera->suspicion);
  }
  // Kubernetes delays a third restart beyond the Lease. If the worker is at fault, failover then ends it.
  const bool followed = std::ranges::any_of(suspects, &Suspicion::followed);
  int enough = in_turns && !followed ? crashes_to_split + 1 : crashes_to_split;
  // One that stands out must not start together with the others once more.
  if (restarted && suspects.size() == 1 && suspects.front()->proof >= strong_proof)
    enough = crashes_to_split - 1;
  if (most < enough) return false;

  if (!in_turns) {
    for (std::size_t i = 0; i < suspects.size(); i += 2) suspects[i]->moves_until = now_ + move_patience;
    return false;
  }
  // Those of an earlier split go first, being less suspect. The first turn waits too, so that it has
  // witnesses.
  Instant start = now_;
  for (const Suspicion* const suspicion : suspects) start = std::max(start, suspicion->last_turn);
  const auto turn = [&](std::size_t number) {
    return after(start, static_cast<double>(number) * window_for(survived));
  };
  for (std::size_t i = 0; i < suspects.size(); ++i) {
    suspects[i]->held_until = turn(i % turns + 1);
    suspects[i]->last_turn = turn(std::min(suspects.size(), turns));
  }
  return true;
}

void CrashSearch::retract(const std::string& run) {
  for (auto& [id, camera] : cameras_) {
    if (camera.suspicion.crashes > 0 && camera.suspicion.run == run) camera.suspicion = {};
  }
}

CrashSearch::Measure CrashSearch::measure_for(const std::string& camera) const {
  const auto found = cameras_.find(camera);
  if (found == cameras_.end()) return Measure::none;
  const Suspicion& suspicion = found->second.suspicion;
  if (suspicion.guilty) return Measure::quarantine;
  if (now_ < suspicion.held_until) return Measure::hold;
  return now_ < suspicion.moves_until ? Measure::move : Measure::none;
}

int CrashSearch::crashes_of(const std::string& camera) const {
  return cameras_.at(camera).suspicion.crashes;
}

void CrashSearch::forget() {
  cameras_.clear();
  runs_.clear();
}

}  // namespace ocelli::fleet
