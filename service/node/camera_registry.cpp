#include "service/node/camera_registry.h"

#include <spdlog/spdlog.h>

#include <random>

#include "pipeline/capture/clip_reader.h"
#include "service/api/camera_fields.h"
#include "service/api/names.h"
#include "service/config/media_root.h"
#include "service/messages/convert.h"
#include "service/messages/text.h"

namespace ocelli {
namespace {

// Marks `camera` as a new revision of `previous`, which is empty for a new camera.
void stamp(v1::Camera& camera, const v1::Camera& previous) {
  std::random_device random;
  camera.set_etag(fmt::format("{:08x}{:08x}", random(), random()));
  *camera.mutable_update_time() = to_message(std::chrono::system_clock::now());
  *camera.mutable_create_time() = previous.has_create_time() ? previous.create_time() : camera.update_time();
}

// A camera that is down may come up, but a file that is not a video is a mistake.
void check_file(const Source& source) {
  if (source_kind(source.uri) != SourceKind::file) return;
  try {
    const ClipReader clip(source_path(source.uri));
  } catch (const Error& error) {
    throw Error(ErrorCode::invalid_argument, error.what());
  }
}

}  // namespace

void CameraRegistry::start(const std::optional<std::vector<v1::Camera>>& listed) {
  const std::scoped_lock lock(change_mutex_, mutex_);
  for (auto& stored : store_.load()) {
    auto& entry = entries_[camera_id(stored.camera.name())];
    entry.stored = std::move(stored);
  }
  if (listed) apply_list(*listed);
  for (auto& [id, entry] : entries_) {
    try {
      auto spec = runnable(entry.stored.camera);
      engine_.add(spec);
      entry.spec = std::move(spec);
    } catch (const Error& error) {
      spdlog::error("camera {} cannot start: {}", id, printable(error.what()));
      entry.failure = {id, CameraState::offline, error.what(), std::chrono::system_clock::now()};
    }
  }
}

void CameraRegistry::apply_list(const std::vector<v1::Camera>& listed) {
  std::map<std::string, StoredCamera> wanted;
  for (const auto& given : listed) {
    try {
      const auto id = camera_id(given.name());
      StoredCamera stored{accepted(given)};
      stored.listed_as = stored.camera.SerializeAsString();
      const auto known = entries_.find(id);
      if (known == entries_.end() || known->second.stored.listed_as != stored.listed_as) {
        check_file(runnable(stored.camera).source);
      }
      wanted[id] = std::move(stored);
    } catch (const Error& error) {
      throw InvalidSetting(fmt::format("cameras[{}]", wanted.size()),
                           fmt::format("is wrong: {}", error.what()));
    }
  }
  std::erase_if(entries_, [&](const auto& known) {
    if (known.second.stored.listed_as.empty() || wanted.contains(known.first)) return false;
    store_.erase(known.first);
    spdlog::info("camera {} removed, as the configuration no longer lists it", known.first);
    return true;
  });
  for (auto& [id, stored] : wanted) {
    auto& current = entries_[id].stored;
    if (current.listed_as == stored.listed_as) continue;
    stamp(stored.camera, current.camera);
    store_.put(id, stored);
    current = std::move(stored);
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
  const auto spec = runnable(camera);
  if (entries_.contains(spec.id)) {
    throw Error(ErrorCode::already_exists, "there is already a camera " + quote(spec.id));
  }
  check_file(spec.source);
  if (change == Change::validate_only) return camera;

  Entry entry{{camera}, spec};
  stamp(entry.stored.camera, {});
  store_.put(spec.id, entry.stored);
  try {
    const std::lock_guard lock(mutex_);
    engine_.add(spec);
    entries_[spec.id] = entry;
  } catch (const Error&) {
    store_.erase(spec.id);
    throw;
  }
  spdlog::info("camera {} added: {}", spec.id, redact_uri(camera.uri()));
  return with_status(entry);
}

v1::Camera CameraRegistry::update(const std::string& id, const std::string& etag,
                                  const Backend::CameraEdit& edit, Change change) {
  const std::lock_guard changing(change_mutex_);
  const Entry before = find(id, etag);
  const v1::Camera given = accepted(before.stored.camera);
  v1::Camera camera = given;
  edit(camera);
  const auto spec = runnable(camera);
  if (camera.uri() != given.uri()) check_file(spec.source);
  if (change == Change::validate_only) return camera;
  if (before.spec && camera.SerializeAsString() == given.SerializeAsString()) return with_status(before);

  stamp(camera, before.stored.camera);
  const Entry entry{{camera, before.stored.listed_as}, spec};
  store_.put(id, entry.stored);
  try {
    const std::lock_guard lock(mutex_);
    before.spec ? engine_.update(spec) : engine_.add(spec);
    entries_[id] = entry;
  } catch (const Error&) {
    store_.put(id, before.stored);
    throw;
  }
  spdlog::info("camera {} updated", id);
  return with_status(entry);
}

void CameraRegistry::remove(const std::string& id, const std::string& etag, Change change) {
  const std::lock_guard changing(change_mutex_);
  const bool in_engine = find(id, etag).spec.has_value();
  if (change == Change::validate_only) return;
  store_.erase(id);
  const std::lock_guard lock(mutex_);
  entries_.erase(id);
  if (in_engine) engine_.remove(id);
  spdlog::info("camera {} removed", id);
}

void CameraRegistry::require_running(const std::string& id) const {
  const std::lock_guard lock(mutex_);
  if (const Entry& entry = find(id); !entry.spec) {
    throw Error(ErrorCode::failed_precondition,
                fmt::format("camera {} is offline: {}", id, entry.failure.reason));
  }
}

std::vector<RunningCamera> CameraRegistry::running() const {
  const std::lock_guard lock(mutex_);
  std::vector<RunningCamera> cameras;
  for (auto& status : engine_.cameras()) {
    const CameraSpec& spec = entries_.at(status.id).spec.value();
    cameras.push_back({std::move(status), spec.analysis, spec.decoder});
  }
  return cameras;
}

CameraSpec CameraRegistry::runnable(const v1::Camera& camera) const {
  auto spec = to_spec(camera);
  if (source_kind(spec.source.uri) == SourceKind::file) {
    spec.source.uri = resolve_media_file(media_root_, source_path(spec.source.uri)).string();
  }
  engine_.check(spec);
  return spec;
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
  add_status(entry.spec ? engine_.camera(entry.spec->id) : entry.failure, camera);
  return camera;
}

}  // namespace ocelli
