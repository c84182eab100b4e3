#include "service/node/camera_record.h"

#include <google/protobuf/util/message_differencer.h>
#include <spdlog/spdlog.h>

#include <algorithm>
#include <random>

#include "service/model/arming.h"
#include "service/model/camera_fields.h"
#include "service/model/camera_uris.h"
#include "service/model/convert.h"
#include "service/model/fields.h"
#include "service/model/names.h"
#include "service/model/object_classes.h"
#include "service/model/text.h"

namespace ocelli {
namespace {

using google::protobuf::util::MessageDifferencer;
template <typename Shape>
using Shapes = google::protobuf::RepeatedPtrField<Shape>;

void copy(const v1::Camera& from, const std::string& path, v1::Camera& to) {
  if (path == "forced") return to.set_forced(from.forced());
  copy_fields(from, {path}, to);
}

bool same_at(const std::string& path, const v1::Camera& a, const v1::Camera& b) {
  v1::Camera of_a;
  v1::Camera of_b;
  copy(a, path, of_a);
  copy(b, path, of_b);
  return MessageDifferencer::Equals(of_a, of_b);
}

std::set<std::string> changed_paths(const v1::Camera& before, const v1::Camera& after) {
  std::set<std::string> paths;
  for (const v1::Camera* camera : {&before, &after}) {
    for (const auto& path : populated_paths(*camera)) paths.insert(path);
    for (const auto& label : camera->labels()) paths.insert("labels." + label.first);
  }
  std::erase_if(paths, [&](const auto& path) { return path == "labels" || same_at(path, before, after); });
  return paths;
}

// An area has no id, and is known by its outline.
template <typename Shape>
bool same_shape(const Shape& a, const Shape& b) {
  if constexpr (std::is_same_v<Shape, v1::Area>) {
    return MessageDifferencer::Equals(a, b);
  } else {
    return a.id() == b.id();
  }
}

template <typename Shape>
void merge_shapes(const Shapes<Shape>& before, const Shapes<Shape>& after, Shapes<Shape>& shapes) {
  const auto find = [](auto& list, const Shape& shape) {
    return std::find_if(list.begin(), list.end(), [&](const Shape& each) { return same_shape(each, shape); });
  };
  for (const Shape& shape : before) {
    const auto ours = find(shapes, shape);
    if (ours != shapes.end() && find(after, shape) == after.end()) shapes.erase(ours);
  }
  for (const Shape& shape : after) {
    if (const auto old = find(before, shape); old != before.end() && MessageDifferencer::Equals(*old, shape))
      continue;
    const auto ours = find(shapes, shape);
    (ours != shapes.end() ? *ours : *shapes.Add()) = shape;
  }
}

// A password goes only to the hosts that it was given for, whether the file gave it or a call.
void keep_login_with_host(const v1::Camera& stored, const v1::Camera& entry,
                          const std::set<std::string>& changed, v1::Camera& camera) {
  const bool new_password = changed.contains("password") || changed.contains("password_file");
  if (!new_password && may_inherit_password(camera, stored)) return;
  if (!may_inherit_password(camera, entry)) copy_fields(entry, {"uri", "main_uri", "tls", "user"}, camera);
  copy_fields(entry, {"password", "password_file"}, camera);
}

// The result has been accepted(), but for `forced`.
v1::Camera merge_entry(const StoredCamera& stored, const ConfiguredCamera& entry) {
  v1::Camera before;
  before.ParseFromString(stored.listed_as);
  const v1::Camera& after = entry.camera;
  v1::Camera camera = accepted(stored.camera);
  camera.set_forced(stored.camera.forced());

  v1::Analysis& shapes = *camera.mutable_analysis();
  merge_shapes(before.analysis().ignore(), after.analysis().ignore(), *shapes.mutable_ignore());
  merge_shapes(before.analysis().privacy(), after.analysis().privacy(), *shapes.mutable_privacy());
  merge_shapes(before.analysis().zones(), after.analysis().zones(), *shapes.mutable_zones());
  merge_shapes(before.analysis().lines(), after.analysis().lines(), *shapes.mutable_lines());
  auto changed = changed_paths(before, after);
  for (const char* path : {"analysis.ignore", "analysis.privacy", "analysis.zones", "analysis.lines"})
    changed.erase(path);

  // Where it is not known what the entry cleared before, it may have been the same.
  const auto cleared_before =
      stored.cleared.value_or(stored.listed_as.empty() ? std::set<std::string>() : entry.cleared);
  std::ranges::set_difference(entry.cleared, cleared_before, std::inserter(changed, changed.end()));
  for (const auto& path : changed) copy(after, path, camera);
  keep_login_with_host(stored.camera, after, changed, camera);

  auto result = accepted(camera);
  result.set_forced(camera.forced());
  return result;
}

}  // namespace

void stamp(v1::Camera& camera, const v1::Camera& previous) {
  std::random_device random;
  camera.set_etag(fmt::format("{:08x}{:08x}", random(), random()));
  *camera.mutable_update_time() = to_message(std::chrono::system_clock::now());
  *camera.mutable_create_time() = previous.has_create_time() ? previous.create_time() : camera.update_time();
  set_arming(previous.arming(), camera);
}

bool same_stream(const v1::Camera& a, const v1::Camera& b) {
  return a.uri() == b.uri() && a.profile() == b.profile();
}

bool same_main_stream(const v1::Camera& a, const v1::Camera& b) {
  return a.main_uri() == b.main_uri() && a.main_profile() == b.main_profile();
}

void inherit_learned(const v1::Camera& previous, v1::Camera& camera) {
  camera.set_learned_profile(same_stream(camera, previous) ? previous.learned_profile() : "");
  camera.set_learned_main_profile(same_main_stream(camera, previous) ? previous.learned_main_profile() : "");
}

v1::Camera with_warnings(v1::Camera camera, const DeviceContexts& devices) {
  // They all have a detector, or none has.
  const auto warning = unheeded_classes(camera.analysis(), devices.front().device().detector() != nullptr);
  if (!warning.empty()) camera.add_warnings(warning);
  return camera;
}

std::optional<StoredCamera> record_for_entry(const ConfiguredCamera& entry, const StoredCamera* record,
                                             CameraStore& store) {
  const auto id = camera_id(entry.camera.name());
  const StoredCamera was = record != nullptr ? *record : StoredCamera();
  StoredCamera stored{entry.camera, comparable(entry.camera), entry.cleared};
  if (was.listed_as == stored.listed_as && was.cleared == stored.cleared) return std::nullopt;
  v1::Camera& camera = stored.camera;
  if (record != nullptr) {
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
  } else if (camera.analysis().privacy().empty() && !entry.cleared.contains("analysis.privacy")) {
    // It may have left the list by mistake, as when the file was cut short. Its record is still there if the
    // disk has refused the removal.
    if (const auto past = store.past_privacy(id, true); !past.empty()) {
      *camera.mutable_analysis()->mutable_privacy() = past.back().analysis.privacy();
      spdlog::info("camera {} returns with the privacy areas that it had", id);
    }
  }
  if (settle_time_zone(was.camera, camera))
    spdlog::info("the schedule of camera {} is in {}", id, camera.schedule().time_zone());
  stamp(camera, was.camera);
  inherit_learned(was.camera, camera);
  return stored;
}

}  // namespace ocelli
