#include "service/node/camera_registry.h"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <random>

#include "pipeline/capture/clip_reader.h"
#include "service/model/audit.h"
#include "service/model/camera_fields.h"
#include "service/model/convert.h"
#include "service/model/names.h"
#include "service/model/setting_path.h"
#include "service/model/text.h"
#include "service/node/entry_merge.h"

namespace ocelli {
namespace {

// Marks `camera` as a new revision of `previous`, which is empty for a new camera.
void stamp(v1::Camera& camera, const v1::Camera& previous) {
  std::random_device random;
  camera.set_etag(fmt::format("{:08x}{:08x}", random(), random()));
  *camera.mutable_update_time() = to_message(std::chrono::system_clock::now());
  *camera.mutable_create_time() = previous.has_create_time() ? previous.create_time() : camera.update_time();
}

// A camera that is down may come up, but a file that is not a video is a mistake. A file's profile is known
// at once.
void inspect_file(Tenant& tenant) {
  const Source& source = tenant.spec.source;
  if (source_kind(source.uri) != SourceKind::file) return;
  try {
    const ClipReader clip(source_path(source.uri));
    const StreamFormat& format = clip.format();
    if (tenant.stream.profile) return;
    tenant.stream.connect({.codec = format.codec, .size = format.size, .fps = format.declared_fps});
    tenant.stream.seen = false;
  } catch (const Error& error) {
    throw Error(ErrorCode::invalid_argument, error.what());
  }
}

// Whether what was learned of one's stream holds for the other.
bool same_stream(const v1::Camera& a, const v1::Camera& b) {
  return a.uri() == b.uri() && a.profile() == b.profile();
}

}  // namespace

void CameraRegistry::start(const ConfiguredCameras& listed) {
  const std::scoped_lock lock(change_mutex_, mutex_);
  for (auto& stored : store_.load()) {
    auto& entry = entries_[camera_id(stored.camera.name())];
    entry.stored = std::move(stored);
  }
  for (const auto& [id, stored] : changes_for(listed)) {
    note_applied(id, stored);
    if (stored) {
      entries_[id] = {*stored};
    } else {
      entries_.erase(id);
    }
  }
  save_applied();
  const auto attempt = [&](const std::string& id, const auto& step) {
    try {
      step();
    } catch (const Error& error) {
      spdlog::error("camera {} cannot start: {}", id, printable(error.what()));
      entries_.at(id).failure = {id, CameraState::offline, error.what(), std::chrono::system_clock::now()};
    }
  };
  std::vector<Tenant> tenants;
  for (const auto& known : entries_) {
    attempt(known.first, [&] { tenants.push_back(runnable(known.second.stored.camera)); });
  }
  std::ranges::stable_sort(
      tenants, {}, [](const Tenant& tenant) { return std::pair(-tenant.spec.priority, tenant.arrival); });
  for (const Tenant& tenant : tenants) attempt(tenant.spec.id, [&] { dispatcher_.restore(tenant); });
}

void CameraRegistry::reload(const ConfiguredCameras& listed) {
  const std::lock_guard changing(change_mutex_);
  for (const auto& [id, stored] : changes_for(listed)) {
    if (!stored) {
      note_applied(id, stored);
      drop(id, "the camera was removed");
      continue;
    }
    try {
      const Entry before = entries_.contains(id) ? find(id) : Entry();
      Entry entry{*stored, before.failure};
      if (stored->camera.etag() != before.stored.camera.etag()) {
        Tenant tenant = runnable(stored->camera);
        tenant.waits = true;
        if (stored->camera.uri() != before.stored.camera.uri()) inspect_file(tenant);
        dispatcher_.put(tenant, !same_stream(stored->camera, before.stored.camera), [] { return true; });
        entry.failure.reset();
      }
      note_applied(id, stored);
      const std::lock_guard lock(mutex_);
      entries_[id] = entry;
    } catch (const Error& error) {
      spdlog::error("the entry of camera {} is not applied: {}", id, printable(error.what()));
    }
  }
  save_applied();
}

CameraStore::Changes CameraRegistry::changes_for(const ConfiguredCameras& listed) const {
  CameraStore::Changes changes;
  for (const auto& [id, entry] : entries_) {
    if (!entry.stored.listed_as.empty()) changes[id] = std::nullopt;
  }
  if (!listed) {
    if (!changes.empty())
      spdlog::info("cameras of an earlier configuration that stay until 'cameras: []' removes them: {}",
                   changes.size());
    return {};
  }
  for (std::size_t i = 0; i < listed->size(); ++i) {
    const auto entry = as_setting(fmt::format("cameras[{}]", i), [&] { return checked((*listed)[i]); });
    const auto id = camera_id(entry.camera.name());
    changes.erase(id);
    if (auto stored = revised(entry)) changes[id] = std::move(stored);
  }
  return changes;
}

ConfiguredCamera CameraRegistry::checked(const ConfiguredCamera& given) const {
  ConfiguredCamera entry{accepted(given.camera), given.cleared};
  entry.camera.set_forced(given.camera.forced());
  const auto known = entries_.find(camera_id(entry.camera.name()));
  if (known == entries_.end() || known->second.stored.listed_as != comparable(entry.camera)) {
    Tenant tenant = runnable(entry.camera);
    inspect_file(tenant);
    dispatcher_.check(tenant);
    v1::Camera scheduled = entry.camera;
    settle_time_zone(known != entries_.end() ? known->second.stored.camera : v1::Camera(), scheduled);
  }
  return entry;
}

// Empty if the camera's record stays as it is.
std::optional<StoredCamera> CameraRegistry::revised(const ConfiguredCamera& entry) const {
  const auto id = camera_id(entry.camera.name());
  const bool known = entries_.contains(id);
  const StoredCamera was = known ? find(id).stored : StoredCamera();
  StoredCamera stored{entry.camera, comparable(entry.camera), entry.cleared};
  if (was.listed_as == stored.listed_as && was.cleared == stored.cleared) return std::nullopt;
  v1::Camera& camera = stored.camera;
  if (known) {
    try {
      camera = merge_entry(was, entry);
      if (camera.forced() == was.camera.forced() &&
          comparable(accepted(camera)) == comparable(accepted(was.camera))) {
        camera = was.camera;
        return stored;
      }
      to_spec(camera);
    } catch (const Error& error) {
      // Each is valid alone, and that is no reason to leave every other camera unwatched.
      spdlog::error(
          "the entry of camera {} is not applied, as it conflicts with changes made through the API: {}", id,
          printable(error.what()));
      return std::nullopt;
    }
  } else if (camera.analysis().privacy().empty() && !entry.cleared.contains("analysis.privacy") &&
             !camera.evidence().clip()) {
    // It may have left the list by mistake, as when the file was cut short.
    if (const auto past = store_.past_privacy(id); !past.empty()) {
      *camera.mutable_analysis()->mutable_privacy() = past.back().analysis.privacy();
      spdlog::info("camera {} returns with the privacy areas that it had", id);
    }
  }
  if (settle_time_zone(was.camera, camera))
    spdlog::info("the schedule of camera {} is in {}", id, camera.schedule().time_zone());
  stamp(camera, was.camera);
  if (same_stream(camera, was.camera)) camera.set_learned_profile(was.camera.learned_profile());
  return stored;
}

// Before `entries_` has the change.
void CameraRegistry::note_applied(const std::string& id, const std::optional<StoredCamera>& stored) {
  unsaved_.insert(id);
  if (entries_.contains(id))
    audit_privacy(privacy_loss(find(id).stored.camera, stored ? stored->camera : v1::Camera()));
  if (stored) return;
  views_.erase(id);
  spdlog::info("camera {} removed, as the configuration no longer lists it", id);
}

void CameraRegistry::save_applied() {
  try {
    save_unsaved();
  } catch (const Error& error) {
    spdlog::error("the configuration's cameras run, and are stored once that can be done: {}", error.what());
  }
}

v1::Camera CameraRegistry::get(const std::string& id) const {
  const std::lock_guard lock(mutex_);
  return with_status(find(id));
}

CameraPage CameraRegistry::list(const std::string& after_id, int limit) const {
  const std::lock_guard lock(mutex_);
  CameraPage page{.total = static_cast<int>(entries_.size())};
  for (auto entry = entries_.upper_bound(after_id);
       entry != entries_.end() && std::ssize(page.cameras) < limit; ++entry) {
    page.cameras.push_back(with_status(entry->second));
  }
  return page;
}

v1::Camera CameraRegistry::create(const v1::Camera& camera, Change change) {
  const std::lock_guard changing(change_mutex_);
  rules_.check_password_file(camera, {});
  Entry entry{{camera}};
  entry.stored.camera.set_forced(change.force);
  stamp(entry.stored.camera, {});
  Tenant tenant = runnable(entry.stored.camera);
  const std::string id = tenant.spec.id;
  if (entries_.contains(id)) throw Error(ErrorCode::already_exists, "there is already a camera " + quote(id));
  inspect_file(tenant);
  dispatcher_.put(tenant, true, [&] {
    if (!change.validate_only) store_.save({{id, entry.stored}});
    return !change.validate_only;
  });
  if (change.validate_only) return camera;

  spdlog::info("camera {} added: {}", id, redact_uri(camera.uri()));
  const std::lock_guard lock(mutex_);
  return with_status(entries_[id] = entry);
}

v1::Camera CameraRegistry::update(const std::string& id, const std::string& etag,
                                  const Backend::CameraEdit& edit, Change change) {
  const std::lock_guard changing(change_mutex_);
  const Entry before = find(id, etag);
  const v1::Camera& was = before.stored.camera;
  const v1::Camera given = accepted(was);
  v1::Camera camera = given;
  edit(camera);
  rules_.check_password_file(camera, given);
  const bool forced = was.forced() || change.force;
  if (!before.failure && forced == was.forced() && comparable(camera) == comparable(given)) {
    return with_status(before);
  }

  Entry entry{{camera, before.stored.listed_as, before.stored.cleared}};
  const bool new_stream = !same_stream(camera, given);
  if (!new_stream) entry.stored.camera.set_learned_profile(was.learned_profile());
  entry.stored.camera.set_forced(forced);
  stamp(entry.stored.camera, was);
  Tenant tenant = runnable(entry.stored.camera);
  if (camera.uri() != given.uri()) inspect_file(tenant);
  dispatcher_.put(tenant, new_stream, [&] {
    if (!change.validate_only) store_.save({{id, entry.stored}});
    return !change.validate_only;
  });
  if (change.validate_only) return camera;

  spdlog::info("camera {} updated", id);
  const std::lock_guard lock(mutex_);
  return with_status(entries_[id] = entry);
}

v1::Camera CameraRegistry::move(const std::string& id, const std::string& device, Change change) {
  const std::lock_guard changing(change_mutex_);
  require_started(id);
  Entry entry = find(id);
  const auto station = device.empty() ? std::nullopt : std::optional(find_station(stations_, device));
  dispatcher_.move(id, station, change.force, [&] {
    if (change.validate_only) return false;
    if (change.force) {
      entry.stored.camera.set_forced(true);
      store_.save({{id, entry.stored}});
    }
    spdlog::info("camera {} moved", id);
    return true;
  });
  const std::lock_guard lock(mutex_);
  return with_status(entries_[id] = entry);
}

void CameraRegistry::remove(const std::string& id, const std::string& etag, Change change) {
  const std::lock_guard changing(change_mutex_);
  find(id, etag);
  if (change.validate_only) return;
  store_.save({{id, std::nullopt}});
  audit_privacy(privacy_loss(find(id).stored.camera, {}));
  views_.erase(id);
  drop(id, "the camera was removed");
  spdlog::info("camera {} removed", id);
}

void CameraRegistry::assign(const v1::Camera& camera, const std::string& identity) {
  const std::lock_guard changing(change_mutex_);
  const std::string id = camera_id(camera.name());
  const bool known = entries_.contains(id);
  const v1::Camera was = known ? find(id).stored.camera : v1::Camera();
  const bool new_stream = !same_stream(camera, was);
  Entry entry{{camera}};
  if (known) {
    if (camera.forced() == was.forced() && comparable(accepted(camera)) == comparable(accepted(was))) return;
    entry.stored.camera.set_learned_profile(new_stream ? "" : was.learned_profile());
  } else {
    views_.arrive(id, identity);
  }
  stamp(entry.stored.camera, camera);
  Tenant tenant = runnable(entry.stored.camera);
  tenant.waits = true;
  if (camera.uri() != was.uri()) inspect_file(tenant);
  dispatcher_.put(tenant, new_stream, [] { return true; });

  spdlog::info("camera {} {}: {}", id, known ? "updated" : "added", redact_uri(camera.uri()));
  audit_privacy(privacy_loss(was, camera));
  const std::lock_guard lock(mutex_);
  entries_[id] = entry;
}

void CameraRegistry::release(const std::string& id, const std::string& reason) {
  const std::lock_guard changing(change_mutex_);
  if (!entries_.contains(id)) return;
  views_.leave(id);
  try {
    store_.leave_privacy(id, find(id).stored.camera.analysis());
  } catch (const Error& error) {
    spdlog::error("the privacy areas of camera {} were not stored: {}", id, error.what());
  }
  drop(id, reason);
  spdlog::info("camera {} removed: {}", id, printable(reason));
}

void CameraRegistry::drop(const std::string& id, const std::string& reason) {
  const bool started = !find(id).failure;
  {
    const std::lock_guard lock(mutex_);
    entries_.erase(id);
  }
  if (started) dispatcher_.remove(id, reason);
}

void CameraRegistry::require_started(const std::string& id) const {
  if (const auto& failure = find(id).failure) {
    throw Error(ErrorCode::failed_precondition, fmt::format("camera {} is offline: {}", id, failure->reason));
  }
}

std::future<FrameReport> CameraRegistry::snapshot(const std::string& id, PictureRequest pictures) {
  const std::lock_guard lock(mutex_);
  require_started(id);
  return dispatcher_.snapshot(id, pictures);
}

std::vector<AccessUnit> CameraRegistry::history(const std::string& id) const {
  const std::lock_guard lock(mutex_);
  require_started(id);
  return dispatcher_.history(id);
}

std::vector<PastPrivacy> CameraRegistry::privacy(const std::string& id) const {
  std::unique_lock lock(mutex_);
  const bool here = entries_.contains(id);
  PastPrivacy present{.through = std::numeric_limits<std::int64_t>::max()};
  if (here) *present.analysis.mutable_privacy() = find(id).stored.camera.analysis().privacy();
  lock.unlock();
  auto all = store_.past_privacy(id, !here);
  all.push_back(std::move(present));
  return all;
}

void CameraRegistry::save_pending() {
  const std::lock_guard changing(change_mutex_);
  for (const auto& [id, profile] : dispatcher_.take_learned()) {
    v1::Camera& camera = entries_.at(id).stored.camera;
    if (camera.learned_profile() == profile) continue;
    unsaved_.insert(id);
    const std::lock_guard lock(mutex_);
    camera.set_learned_profile(profile);
  }
  save_unsaved();
}

void CameraRegistry::save_unsaved() {
  CameraStore::Changes changes;
  for (const auto& id : unsaved_)
    changes[id] = entries_.contains(id) ? std::optional(find(id).stored) : std::nullopt;
  store_.save(changes);
  unsaved_.clear();
}

Tenant CameraRegistry::runnable(const v1::Camera& camera) const {
  refuse_node_selector(camera);
  Tenant tenant{.spec = to_spec(camera),
                .stream = as_setting(
                    "profile", [&] { return KnownStream::of(camera.profile(), camera.learned_profile()); }),
                .forced = camera.forced(),
                .arrival = to_time(camera.create_time()).time_since_epoch().count()};
  if (!camera.device().empty()) {
    tenant.pin = as_setting("device", [&] { return find_station(stations_, camera.device()); });
  }
  rules_.complete(camera, tenant.spec.source);
  tenant.spec.view = views_.of(tenant.spec.id, camera.uri());
  return tenant;
}

const CameraRegistry::Entry& CameraRegistry::find(const std::string& id, const std::string& etag) const {
  const auto found = entries_.find(id);
  if (found == entries_.end()) throw Error(ErrorCode::not_found, "there is no camera " + quote(id));
  if (!etag.empty() && etag != found->second.stored.camera.etag()) {
    throw Error(ErrorCode::conflict, fmt::format("camera {} has changed since that etag was read", id));
  }
  return found->second;
}

v1::Camera CameraRegistry::with_status(const Entry& entry) const {
  v1::Camera camera = entry.stored.camera;
  if (entry.failure) {
    add_status(*entry.failure, camera);
    return camera;
  }
  const TenantStatus tenant = dispatcher_.status(camera_id(camera.name()));
  add_status(tenant.status, camera);
  camera.set_active_device(tenant.device);
  camera.set_learned_profile(tenant.learned_profile);
  return camera;
}

}  // namespace ocelli
