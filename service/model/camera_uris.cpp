#include "service/model/camera_uris.h"

#include <algorithm>
#include <vector>

#include "pipeline/capture/origin.h"
#include "service/model/setting_path.h"

namespace ocelli {
namespace {

bool differ(const std::string& a, const std::string& b) {
  return !a.empty() && !b.empty() && a != b;
}

// What it names at its origin, or of a file or a device the path.
std::string resource_of(const std::string& uri) {
  if (!origin_of(uri)) return source_path(uri);
  const auto start = uri.find_first_of("/?", uri.find("://") + 3);
  return start == std::string::npos ? "/" : uri.substr(start);
}

// One for each stream, which is empty for a file or a device.
std::vector<std::optional<Origin>> origins_of(const v1::Camera& camera) {
  std::vector<std::optional<Origin>> origins;
  for (const std::string& uri : {camera.uri(), camera.main_uri()}) {
    if (!uri.empty()) origins.push_back(origin_of(uri));
  }
  return origins;
}

}  // namespace

void move_login_out_of_uris(v1::Camera& camera) {
  const Source analysed = split_credentials({camera.uri()});
  const Source main = split_credentials({camera.main_uri()});
  if (differ(analysed.user, main.user) || differ(analysed.password, main.password)) {
    throw InvalidSetting("main_uri",
                         "holds another login than uri, and both streams use one user and password");
  }
  camera.set_uri(analysed.uri);
  camera.set_main_uri(main.uri);
  for (const Source& typed : {analysed, main}) {
    if (camera.user().empty()) camera.set_user(typed.user);
    if (camera.password().empty()) camera.set_password(typed.password);
  }
  if (camera.password().empty()) camera.clear_password();
}

void check_uris(const v1::Camera& camera) {
  const auto origin = origin_of(camera.uri());
  if (camera.main_uri().empty()) return;
  if (as_setting("main_uri", [&] { return origin_of(camera.main_uri()); }) == origin &&
      resource_of(camera.main_uri()) == resource_of(camera.uri())) {
    throw InvalidSetting("main_uri",
                         "is the same stream as uri: make uri the camera's substream, or leave main_uri out");
  }
}

bool all_secure(const v1::Camera& camera) {
  return std::ranges::all_of(origins_of(camera),
                             [](const auto& origin) { return origin && origin->secure(); });
}

bool has_new_host(const v1::Camera& camera, const v1::Camera& known) {
  const auto trusted = origins_of(known);
  return std::ranges::any_of(origins_of(camera), [&](const auto& origin) {
    return origin && std::ranges::find(trusted, origin) == trusted.end();
  });
}

bool may_inherit_password(const v1::Camera& camera, const v1::Camera& known) {
  return !has_new_host(camera, known) && camera.tls().SerializeAsString() == known.tls().SerializeAsString();
}

}  // namespace ocelli
