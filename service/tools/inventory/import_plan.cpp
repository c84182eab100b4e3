#include "service/tools/inventory/import_plan.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "pipeline/capture/origin.h"
#include "service/model/camera_fields.h"
#include "service/model/names.h"
#include "service/model/setting_path.h"
#include "service/model/text.h"
#include "service/tools/inventory/camera_export.h"

namespace ocelli {
namespace {

using Change = v1::ImportReport::Change;

bool masked(const std::string& uri) {
  return uri.find("***") != std::string::npos;
}

// By the names of their fields. That of a main stream may be empty.
std::map<std::string, std::string> uris_of(const v1::Camera& camera) {
  return {{"uri", camera.uri()}, {"main_uri", camera.main_uri()}};
}

// The paths at which the two differ.
std::set<std::string> differing(const FlatSettings& before, const FlatSettings& after) {
  std::set<std::string> paths;
  for (const auto& [one, other] : {std::pair(&before, &after), std::pair(&after, &before)}) {
    for (const auto& [path, setting] : *one) {
      const auto found = other->find(path);
      if (found == other->end() || found->second.text != setting.text) paths.insert(path);
    }
  }
  return paths;
}

void add_difference(Change& change, const std::string& setting, const std::string& before,
                    const std::string& after) {
  auto& difference = *change.add_differences();
  difference.set_setting(setting);
  difference.set_before(before);
  difference.set_after(after);
}

// `after` is the service's reply, so what it spells another way is no difference.
Change change_of(const FlatSettings& before, v1::Camera after, bool forced) {
  after.set_forced(forced);
  const auto settings = listed_settings(after);
  Change change;
  change.set_camera(text_at(settings, "id"));
  for (const auto& path : differing(before, settings)) {
    if (path != "id") add_difference(change, path, text_at(before, path), text_at(settings, path));
  }
  return change;
}

v1::Camera camera_of(FlatSettings settings, const CameraEntry& entry) {
  for (const auto& [path, setting] : entry.settings) {
    const auto inside = path + ".";
    if (setting.blank) continue;
    if (setting.text) {
      settings[path] = setting;
    } else if (path.starts_with("labels.") || path.starts_with("node_selector.")) {
      settings.erase(path);  // a key may hold dots, and nothing is under it
    } else {
      std::erase_if(settings, [&](const auto& old) { return (old.first + ".").starts_with(inside); });
    }
  }
  if (!text_at(entry.settings, "password").empty() && text_at(entry.settings, "password_file").empty()) {
    settings.erase("password_file");
  }
  v1::Camera camera;
  merge_settings(settings, camera);
  if (camera.password().empty()) camera.clear_password();
  camera.set_name(camera_name(text_at(entry.settings, "id")));
  if (camera.uri().empty()) {
    throw InvalidSetting("uri", camera.main_uri().empty()
                                    ? "is missing"
                                    : "is missing: give the substream there, or else a camera's only stream, "
                                      "with main_uri left empty");
  }
  for (const auto& each : uris_of(camera)) {
    if (!each.second.empty() && !masked(each.second))
      as_setting(each.first, [&] { source_kind(each.second); });
  }
  check_profiles(camera);
  return camera;
}

// Whether a password needs no giving again for its main stream.
bool one_host(const v1::Camera& camera) {
  if (camera.main_uri().empty()) return true;
  return !masked(camera.uri()) && !masked(camera.main_uri()) &&
         origin_of(camera.uri()) == origin_of(camera.main_uri());
}

bool loses_secret(const v1::Camera& current, const std::set<std::string>& replaced) {
  return holds_secret(current) &&
         (replaced.contains("password") || replaced.contains("password_file") || replaced.contains("uri") ||
          (replaced.contains("main_uri") && !current.main_uri().empty()));
}

class Planner {
 public:
  Planner(Api& api, bool replace, Problems& problems) : api_(api), replace_(replace), problems_(problems) {}

  ImportPlan take() { return std::move(plan_); }

  void add(const CameraEntry& entry) {
    v1::CreateCameraRequest request;
    auto& camera = *request.mutable_camera() = camera_of({}, entry);
    give_time_zone({}, camera);
    for (const auto& [field, uri] : uris_of(camera)) {
      if (masked(uri))
        throw InvalidSetting(field, "holds *** in place of a secret; a new camera needs the secret itself");
    }
    request.set_camera_id(camera_id(camera.name()));
    request.set_force(wants_force(entry));
    request.set_validate_only(true);
    auto& change = *plan_.report.add_added() = change_of({}, validated(entry, request), request.force());
    if (camera.has_password()) add_difference(change, "password", "", "***");
    request.set_validate_only(false);
    plan_.additions.push_back({entry.place, std::move(request)});
  }

  void update(const CameraEntry& entry, const v1::Camera& current) {
    const auto before = listed_settings(current);
    v1::UpdateCameraRequest request;
    auto& camera = *request.mutable_camera() =
        camera_of(replace_ ? FlatSettings{{"uri", before.at("uri")}} : before, entry);
    give_time_zone(current, camera);
    camera.set_etag(current.etag());
    camera.set_forced(current.forced());
    request.set_force(wants_force(entry) && !current.forced());

    std::set<std::string> fields;
    for (const auto& path : differing(before, listed_settings(camera))) {
      fields.insert(path.substr(0, path.find('.')));
    }
    const auto new_secrets = settle_uris(camera, current, fields);
    const bool new_password = camera.has_password() && would_change(camera, "password");
    // The service sends a secret to a new recipient only if it is given again.
    const bool new_recipient = fields.contains("uri") || fields.contains("tls") ||
                               (fields.contains("main_uri") && !one_host(camera));
    if (new_password || (new_recipient && camera.has_password())) fields.insert("password");
    if (new_recipient && !text_at(entry.settings, "password_file").empty()) fields.insert("password_file");
    if (fields.empty() && !request.force()) return count_unchanged();

    // An empty mask would mean every field.
    request.mutable_update_mask()->add_paths("name");
    for (const auto& field : fields) request.mutable_update_mask()->add_paths(field);
    request.set_validate_only(true);
    auto change = change_of(before, validated(entry, request), current.forced() || request.force());
    for (const auto& [field, shown] : new_secrets) add_difference(change, field, shown, shown);
    if (new_password) add_difference(change, "password", current.password_set() ? "***" : "", "***");
    if (change.differences().empty()) return count_unchanged();

    *plan_.report.add_updated() = std::move(change);
    request.set_validate_only(false);
    const bool reversible = !loses_secret(current, fields) && !request.force();
    plan_.updates.push_back({entry.place, std::move(request), current, reversible});
  }

 private:
  static bool wants_force(const CameraEntry& entry) { return text_at(entry.settings, "force") == "true"; }

  v1::Camera validated(const CameraEntry& entry, const Message& request) {
    auto camera = api_.call<v1::Camera>(request);
    for (const auto& warning : camera.warnings()) problems_.warnings.push_back(entry.place + warning);
    return camera;
  }

  // Here, as the service may be in another zone than whoever wrote the file.
  void give_time_zone(const v1::Camera& before, v1::Camera& camera) {
    if (!settle_time_zone(before, camera) || std::exchange(zone_named_, true)) return;
    problems_.warnings.push_back("new schedules without a time_zone are in " + camera.schedule().time_zone());
  }

  void count_unchanged() { plan_.report.set_unchanged_cameras(plan_.report.unchanged_cameras() + 1); }

  // Takes out of `fields` the URIs that differ from the current ones only by showing their secrets. Returns
  // those that differ only in their secrets, as they are shown.
  std::map<std::string, std::string> settle_uris(const v1::Camera& camera, const v1::Camera& current,
                                                 std::set<std::string>& fields) {
    std::map<std::string, std::string> new_secrets;
    const auto shown = uris_of(current);
    for (const auto& [field, uri] : uris_of(camera)) {
      if (!fields.contains(field) || redact_uri(uri) != shown.at(field)) continue;
      if (would_change(camera, field.c_str())) {
        new_secrets[field] = shown.at(field);
      } else {
        fields.erase(field);
      }
    }
    return new_secrets;
  }

  // Only the service can compare secrets. It keeps the etag of a camera that an update leaves as it is.
  bool would_change(const v1::Camera& camera, const char* field) {
    v1::UpdateCameraRequest request;
    *request.mutable_camera() = camera;
    request.mutable_update_mask()->add_paths(field);
    request.set_validate_only(true);
    return api_.call<v1::Camera>(request).etag() != camera.etag();
  }

  Api& api_;
  bool replace_;
  Problems& problems_;
  bool zone_named_ = false;
  ImportPlan plan_;
};

// Failures of the connection or of the login to the service are no row's fault.
bool concerns_a_row(const Error& error) {
  return error.code() != ErrorCode::unavailable && error.code() != ErrorCode::unauthenticated &&
         error.code() != ErrorCode::permission_denied;
}

}  // namespace

ImportPlan plan_import(Api& api, const std::vector<v1::Camera>& existing, const Listing& listing,
                       bool replace, Problems& problems) {
  std::map<std::string, const v1::Camera*> unlisted;
  for (const auto& camera : existing) unlisted[camera_id(camera.name())] = &camera;
  std::map<std::string, std::string> first_places;
  Planner planner(api, replace, problems);
  for (auto entry : listing.cameras) {
    if (problems.full()) break;
    try {
      const auto id = text_at(entry.settings, "id");
      if (id.empty()) throw InvalidSetting("id", "is missing");
      as_setting("id", [&] { camera_name(id); });
      if (const auto [first, fresh] = first_places.emplace(id, entry.place); !fresh) {
        const auto place = std::string_view(first->second).substr(first->second.rfind(", ") + 2);
        throw InvalidSetting(
            "id", fmt::format("{} is used twice, first in {}", quote(id), place.substr(0, place.find(':'))));
      }
      entry = with_shared(entry, listing);
      if (const auto current = unlisted.extract(id)) {
        planner.update(entry, *current.mapped());
      } else {
        planner.add(entry);
      }
    } catch (const Error& error) {
      if (!concerns_a_row(error)) throw;
      // A message about a setting starts with its path.
      const std::string message = error.what();
      const auto line = entry.place_of(message.substr(0, message.find(' '))) + message;
      // A mistake in a group would be found for each of its cameras.
      if (std::ranges::count(problems.errors, line) == 0) problems.errors.push_back(line);
    }
  }
  auto plan = planner.take();
  plan.report.set_unlisted_cameras(static_cast<int>(unlisted.size()));
  std::ranges::stable_partition(plan.updates, &ImportPlan::Update::reversible);
  return plan;
}

}  // namespace ocelli
