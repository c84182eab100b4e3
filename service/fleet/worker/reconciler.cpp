#include "service/fleet/worker/reconciler.h"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <utility>

#include "service/model/arming.h"
#include "service/model/camera_fields.h"
#include "service/model/text.h"
#include "service/node/node.h"

namespace ocelli::fleet {
namespace {

using namespace std::chrono_literals;

constexpr auto round_interval = 1s;
constexpr auto retry_interval = 10s;
// How old a reading of a Secret may be. One that is created together with its Camera may come just after it.
constexpr auto lifetime_when_well = 60s;
constexpr auto lifetime_in_trouble = 5s;
constexpr auto lifetime_when_new = 1s;

bool same_spec(const CameraResource& a, const CameraResource& b) {
  return a.generation == b.generation && a.forced == b.forced;
}

}  // namespace

Reconciler::Reconciler(kube::Client& client, Node& node, const std::string& worker)
    : node_(node),
      passwords_(client, [this] { rounds_.wake(); }),
      rounds_("the cameras were not brought up to date", round_interval,
              [this](const std::stop_token& stop) { reconcile(stop); }),
      mirror_(client, camera_kind, kube::Selector{.fields = "status.worker=" + worker}, listener()) {}

kube::MirrorListener Reconciler::listener() {
  const auto put = [this](const std::string& id, const kube::Json& object) {
    auto resource = std::make_shared<const CameraResource>(read_camera(object));
    const std::lock_guard lock(mutex_);
    if (given_up_) return;
    const Resource before = std::exchange(wanted_[id], resource);
    if (!before || before->uid != resource->uid || !same_spec(*before, *resource) ||
        !same_arming(before->arming, resource->arming)) {
      rounds_.wake();
    }
  };
  const auto erase = [this](const std::string& id) {
    const std::lock_guard lock(mutex_);
    wanted_.erase(id);
    rounds_.wake();
  };
  const auto state = [troubled = false](const std::string& problem) mutable {
    if (!problem.empty()) spdlog::warn("the cameras stay as they are: {}", problem);
    if (std::exchange(troubled, !problem.empty()) && !troubled) spdlog::info("following Kubernetes again");
  };
  return {put, erase, state};
}

std::vector<Assignment> Reconciler::assignments() const {
  const std::lock_guard lock(mutex_);
  std::vector<Assignment> current;
  for (const Assignment& assignment : assignments_) {
    const auto found = wanted_.find(assignment.resource->id);
    if (found == wanted_.end()) continue;
    const CameraResource& latest = *found->second;
    const bool same = latest.uid == assignment.resource->uid && same_spec(latest, *assignment.resource);
    current.push_back({found->second, assignment.settled && same, assignment.running, assignment.refusal});
  }
  return current;
}

void Reconciler::give_up_all() {
  const std::lock_guard lock(mutex_);
  given_up_ = true;
  wanted_.clear();
  rounds_.wake();
}

void Reconciler::stop() {
  passwords_.stop();
  rounds_.stop();
}

void Reconciler::reconcile(const std::stop_token& stop) {
  if (stop.stop_requested()) return;
  std::unique_lock lock(mutex_);
  const auto wanted = wanted_;
  const char* const why = given_up_ ? "the worker stopped" : "the camera was moved or deleted";
  lock.unlock();

  // First, so that newcomers find the room.
  std::erase_if(tracked_, [&](const auto& each) {
    const auto found = wanted.find(each.first);
    if (found != wanted.end() && found->second->uid == each.second.resource->uid) return false;
    node_.editor().release(each.first, why);
    return true;
  });
  std::vector<Assignment> assignments;
  for (const auto& [id, resource] : wanted) {
    if (stop.stop_requested()) return;
    const Instant now = Instant::clock::now();
    Tracked& tracked = tracked_[id];
    if (!tracked.resource || !same_spec(*tracked.resource, *resource)) {
      tracked.changed = now;
      tracked.settled = false;
    }
    if (tracked.resource && !same_arming(tracked.resource->arming, resource->arming))
      node_.editor().assign_arming(id, resource->arming);
    tracked.resource = resource;
    reconcile_camera(tracked, now);
    assignments.push_back(static_cast<const Assignment&>(tracked));
  }
  lock.lock();
  assignments_ = std::move(assignments);
}

Seconds Reconciler::password_lifetime(const Tracked& tracked, Instant now) {
  if (tracked.refusal.empty() && tracked.running &&
      node_.camera(tracked.resource->id).state() != v1::Camera::AUTH_FAILED) {
    return lifetime_when_well;
  }
  return tracked.settled && now - tracked.changed < lifetime_in_trouble ? lifetime_when_new
                                                                        : lifetime_in_trouble;
}

void Reconciler::reconcile_camera(Tracked& tracked, Instant now) {
  const CameraResource& resource = *tracked.resource;
  // One that runs on an earlier spec must still stop when its Secret goes.
  if (!resource.problem.empty() && !tracked.running) return refuse(tracked, resource.problem);
  std::optional<Password> password = Password{};
  if (resource.password) {
    // Never a reading from before the spec, or the old host's password could be sent to a new host.
    const auto lifetime = std::chrono::duration_cast<Instant::duration>(password_lifetime(tracked, now));
    password = passwords_.get(*resource.password, std::max(tracked.changed, now - lifetime));
  }
  if (!password) return;
  if (!password->problem.empty()) {
    if (password->certain && std::exchange(tracked.running, false))
      node_.editor().release(resource.id, password->problem);
    if (!tracked.running || !tracked.settled) {
      tracked.password.reset();
      refuse(tracked, password->problem);
    }
    return;
  }
  if (!resource.problem.empty()) return refuse(tracked, resource.problem);
  const bool tried = tracked.settled && tracked.password == password->value;
  if (tried && (tracked.refusal.empty() || now - tracked.tried < retry_interval)) return;
  tracked.tried = now;
  tracked.password = password->value;
  apply(tracked, password->value);
}

void Reconciler::apply(Tracked& tracked, const std::string& password) {
  const CameraResource& resource = *tracked.resource;
  try {
    v1::Camera camera = resource.camera;
    camera.clear_node_selector();
    if (!password.empty()) camera.set_password(password);
    camera = accepted(camera);
    *camera.mutable_create_time() = resource.camera.create_time();
    camera.set_forced(resource.forced);
    set_arming(resource.arming, camera);
    camera.set_learned_profile(resource.status.learned_profile);
    camera.set_learned_main_profile(resource.status.learned_main_profile);
    node_.editor().assign(camera, resource.uid);
    tracked.last_good = std::move(camera);
    tracked.settled = tracked.running = true;
    tracked.refusal.clear();
  } catch (const Error& error) {
    refuse(tracked, error.what());
  }
}

// Adds the privacy areas and the pause of a refused spec to the last good one, or else stops the camera.
void Reconciler::impose_privacy(Tracked& tracked) {
  const CameraResource& resource = *tracked.resource;
  v1::Camera camera = tracked.last_good;
  set_arming(resource.arming, camera);
  if (resource.camera.paused()) camera.set_paused(true);
  for (const auto& area : resource.camera.analysis().privacy()) {
    const auto same = [&](const auto& known) {
      return known.SerializeAsString() == area.SerializeAsString();
    };
    if (std::ranges::any_of(tracked.last_good.analysis().privacy(), same)) continue;
    *camera.mutable_analysis()->add_privacy()->mutable_polygon() = area.polygon();
  }
  try {
    if (!resource.unreadable_privacy) return node_.editor().assign(camera, resource.uid);
  } catch (const Error& error) {
    spdlog::warn("camera {} cannot be given its privacy areas: {}", resource.id, printable(error.what()));
  }
  tracked.running = false;
  node_.editor().release(resource.id, "its privacy areas cannot be applied");
}

// A camera that runs goes on with its last good spec.
void Reconciler::refuse(Tracked& tracked, const std::string& reason) {
  if (!std::exchange(tracked.settled, true) && tracked.running) impose_privacy(tracked);
  if (std::exchange(tracked.refusal, reason) == reason) return;
  spdlog::warn("camera {} {}: {}", tracked.resource->id,
               tracked.running ? "keeps its earlier spec" : "cannot start", printable(reason));
}

}  // namespace ocelli::fleet
