#include "service/model/source_rules.h"

#include <algorithm>

#include "pipeline/base/confined_file.h"
#include "pipeline/base/text_file.h"
#include "pipeline/capture/origin.h"
#include "service/model/camera_uris.h"
#include "service/model/setting_path.h"
#include "service/model/text.h"

namespace ocelli {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void deny(const std::string& why) {
  throw Error(ErrorCode::permission_denied, why);
}

// Refuses what lies outside now, links followed, whether or not it exists. Later changes are caught whenever
// the file is opened.
fs::path inside(const fs::path& folder, const std::string& flag, const fs::path& file) {
  std::error_code error;
  const auto root = canonical(folder, error);
  if (error) {
    throw Error(ErrorCode::failed_precondition,
                "the folder of " + flag + " cannot be read: " + error.message());
  }
  // Past a part that does not exist, `..` is only cancelled on paper, which may uncover a link: so twice.
  auto real = weakly_canonical(root / file, error);
  if (!error) real = weakly_canonical(real, error);
  if (error || std::mismatch(root.begin(), root.end(), real.begin(), real.end()).first != root.end()) {
    deny(quote(file.string()) + " is outside the service's " + flag);
  }
  // By its name, since a secret is often replaced by turning a link to a new file.
  const bool plain = file.is_relative() && std::find(file.begin(), file.end(), "..") == file.end();
  return confine(root, plain ? file : real.lexically_relative(root));
}

fs::path media_file(const fs::path& root, const fs::path& file) {
  if (root.empty()) {
    deny(quote(file.string()) +
         " is taken for a file, and a file can be a camera only when the service is started with "
         "--media-root; a camera's URI starts with rtsp://, rtsps://, http://, https:// or v4l2://");
  }
  return inside(root, "--media-root", file);
}

fs::path secret_file(const fs::path& folder, const fs::path& name) {
  if (folder.empty()) deny("a password file can be named only when the service is started with --secrets");
  if (name.is_absolute()) deny("a password file is named by its path inside the service's --secrets folder");
  return inside(folder, "--secrets", name);
}

void check_device(const fs::path& device) {
  const std::string& path = device.native();
  if ((!path.starts_with("/dev/video") && !path.starts_with("/dev/v4l/")) ||
      device != device.lexically_normal()) {
    deny("a V4L2 camera is /dev/videoN, or a device under /dev/v4l/");
  }
}

}  // namespace

std::string SourceRules::allowed(const std::string& uri) const {
  const SourceKind kind = source_kind(uri);
  if (kind == SourceKind::file) return media_file(media_root, source_path(uri));
  if (kind == SourceKind::v4l2) check_device(source_path(uri));
  if (const auto origin = origin_of(uri); origin && networks && !networks->may_allow(origin->host)) {
    deny(quote(origin->host) + " is outside the service's allowed networks");
  }
  return uri;
}

void SourceRules::complete(const v1::Camera& camera, Source& source) const {
  source.uri = allowed(source.uri);
  source.fingerprint = camera.tls().fingerprint();
  source.authorities = camera.tls().ca();
  // Only the configuration can have given an absolute one.
  const fs::path name = camera.password_file();
  source.password_file = name.empty() || name.is_absolute() ? name : secret_file(secrets, name);
}

void SourceRules::check_password_file(const v1::Camera& camera, const v1::Camera& before) const {
  if (camera.password_file().empty()) return;
  if (camera.password_file() == before.password_file() && may_inherit_password(camera, before)) return;
  const fs::path file = secret_file(secrets, camera.password_file());
  // Naming a file proves no knowledge of what it holds.
  if (!networks) {
    deny(
        "a password file could be sent to any host: start the service with --allow-network, or "
        "allowed_networks in its configuration, to say where cameras are");
  }
  as_setting("password_file", [&] { read_password_file(file); });
}

void refuse_node_selector(const v1::Camera& camera) {
  if (camera.node_selector().empty()) return;
  throw InvalidSetting("node_selector", "is only for a fleet on Kubernetes; this service is one machine");
}

}  // namespace ocelli
