#include "service/fleet/worker/crew.h"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <utility>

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

Crew::Crew(kube::Client& client, Node& node, const std::string& worker)
    : node_(node), passwords_(client, [this] {
        if (const std::lock_guard lock(mutex_); rounds_) rounds_->wake();
      }) {
  {
    const std::lock_guard lock(mutex_);
    rounds_ = std::make_unique<PeriodicTask>("the cameras were not brought up to date", round_interval,
                                             [this](const std::stop_token& stop) { reconcile(stop); });
  }
  mirror_.emplace(client, camera_kind, kube::Selector{.fields = "status.worker=" + worker}, listener());
}

Crew::~Crew() {
  stop();
  mirror_.reset();
  // Out of the reach of a read that is still under way, and joined without the lock, which it needs.
  std::unique_lock lock(mutex_);
  const auto rounds = std::move(rounds_);
  lock.unlock();
}

kube::MirrorListener Crew::listener() {
  const auto put = [this](const std::string& id, const kube::Json& object) {
    auto resource = std::make_shared<const CameraResource>(read_camera(object));
    const std::lock_guard lock(mutex_);
    if (dismissed_) return;
    const Resource before = std::exchange(wanted_[id], resource);
    if (!before || before->uid != resource->uid || !same_spec(*before, *resource)) rounds_->wake();
  };
  const auto erase = [this](const std::string& id) {
    const std::lock_guard lock(mutex_);
    wanted_.erase(id);
    rounds_->wake();
  };
  const auto state = [troubled = false](const std::string& problem) mutable {
    if (!problem.empty()) spdlog::warn("the cameras stay as they are: {}", problem);
    if (std::exchange(troubled, !problem.empty()) && !troubled) spdlog::info("following Kubernetes again");
  };
  return {put, erase, state};
}

std::vector<Assignment> Crew::assignments() const {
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

void Crew::dismiss() {
  const std::lock_guard lock(mutex_);
  dismissed_ = true;
  wanted_.clear();
  rounds_->wake();
}

void Crew::stop() {
  passwords_.stop();
  rounds_->stop();
}

void Crew::reconcile(const std::stop_token& stop) {
  if (stop.stop_requested()) return;
  std::unique_lock lock(mutex_);
  const auto wanted = wanted_;
  const char* const why = dismissed_ ? "the worker stopped" : "the camera was moved or deleted";
  lock.unlock();

  // First, so that newcomers find the room.
  std::erase_if(members_, [&](const auto& each) {
    const auto found = wanted.find(each.first);
    if (found != wanted.end() && found->second->uid == each.second.resource->uid) return false;
    node_.release(each.first, why);
    return true;
  });
  std::vector<Assignment> assignments;
  for (const auto& [id, resource] : wanted) {
    if (stop.stop_requested()) return;
    const Instant now = Instant::clock::now();
    Member& member = members_[id];
    if (!member.resource || !same_spec(*member.resource, *resource)) {
      member.changed = now;
      member.settled = false;
    }
    member.resource = resource;
    tend(member, now);
    assignments.push_back(static_cast<const Assignment&>(member));
  }
  lock.lock();
  assignments_ = std::move(assignments);
}

Seconds Crew::password_lifetime(const Member& member, Instant now) {
  if (member.refusal.empty() && member.running &&
      node_.camera(member.resource->id).state() != v1::Camera::AUTH_FAILED) {
    return lifetime_when_well;
  }
  return member.settled && now - member.changed < lifetime_in_trouble ? lifetime_when_new
                                                                      : lifetime_in_trouble;
}

void Crew::tend(Member& member, Instant now) {
  const CameraResource& resource = *member.resource;
  // One that runs on an earlier spec must still stop when its Secret goes.
  if (!resource.problem.empty() && !member.running) return refuse(member, resource.problem);
  std::optional<Password> password = Password{};
  if (resource.password) {
    // Never a reading from before the spec, or the old host's password could be sent to a new host.
    const auto lifetime = std::chrono::duration_cast<Instant::duration>(password_lifetime(member, now));
    password = passwords_.get(*resource.password, std::max(member.changed, now - lifetime));
  }
  if (!password) return;
  if (!password->problem.empty()) {
    if (password->certain && std::exchange(member.running, false))
      node_.release(resource.id, password->problem);
    if (!member.running || !member.settled) {
      member.password.reset();
      refuse(member, password->problem);
    }
    return;
  }
  if (!resource.problem.empty()) return refuse(member, resource.problem);
  const bool tried = member.settled && member.password == password->value;
  if (tried && (member.refusal.empty() || now - member.tried < retry_interval)) return;
  member.tried = now;
  member.password = password->value;
  apply(member, password->value);
}

void Crew::apply(Member& member, const std::string& password) {
  const CameraResource& resource = *member.resource;
  try {
    v1::Camera camera = resource.camera;
    camera.clear_node_selector();
    if (!password.empty()) camera.set_password(password);
    camera = accepted(camera);
    *camera.mutable_create_time() = resource.camera.create_time();
    camera.set_forced(resource.forced);
    camera.set_learned_profile(resource.status.learned_profile);
    node_.assign(camera, resource.uid);
    member.last_good = std::move(camera);
    member.settled = member.running = true;
    member.refusal.clear();
  } catch (const Error& error) {
    refuse(member, error.what());
  }
}

// Adds the privacy areas and the pause of a refused spec to the last good one, or else stops the camera.
void Crew::impose_privacy(Member& member) {
  const CameraResource& resource = *member.resource;
  v1::Camera camera = member.last_good;
  if (resource.camera.paused()) camera.set_paused(true);
  for (const auto& area : resource.camera.analysis().privacy()) {
    const auto same = [&](const auto& known) {
      return known.SerializeAsString() == area.SerializeAsString();
    };
    if (std::ranges::any_of(member.last_good.analysis().privacy(), same)) continue;
    *camera.mutable_analysis()->add_privacy()->mutable_polygon() = area.polygon();
    camera.mutable_evidence()->set_clip(false);
  }
  try {
    if (!resource.unreadable_privacy) return node_.assign(camera, resource.uid);
  } catch (const Error& error) {
    spdlog::warn("camera {} cannot be given its privacy areas: {}", resource.id, printable(error.what()));
  }
  member.running = false;
  node_.release(resource.id, "its privacy areas cannot be applied");
}

// A camera that runs goes on with its last good spec.
void Crew::refuse(Member& member, const std::string& reason) {
  if (!std::exchange(member.settled, true) && member.running) impose_privacy(member);
  if (std::exchange(member.refusal, reason) == reason) return;
  spdlog::warn("camera {} {}: {}", member.resource->id,
               member.running ? "keeps its earlier spec" : "cannot start", printable(reason));
}

}  // namespace ocelli::fleet
