#include "service/api/camera_fields.h"

#include <fmt/core.h>
#include <google/protobuf/util/field_mask_util.h>

#include <algorithm>
#include <array>

#include "pipeline/capture/source.h"
#include "service/messages/fields.h"
#include "service/messages/text.h"
#include "vision/settings.h"

namespace ocelli {
namespace {

using google::protobuf::FieldMask;
using google::protobuf::util::FieldMaskUtil;

constexpr std::array<std::string_view, 9> input_fields = {
    "uri", "user", "password", "transport", "decoder", "analysis", "priority", "profile", "device"};

void copy_fields(const v1::Camera& from, const std::vector<std::string>& paths, v1::Camera& to) {
  FieldMask mask;
  for (const auto& path : paths) {
    const auto field = std::string_view(path).substr(0, path.find('.'));
    if (std::count(input_fields.begin(), input_fields.end(), field) > 0) mask.add_paths(path);
  }
  FieldMaskUtil::MergeOptions options;
  options.set_replace_message_fields(true);
  options.set_replace_repeated_fields(true);
  FieldMaskUtil::MergeMessageTo(from, mask, options, &to);
}

void check_text(const char* field, const std::string& text, std::size_t max_bytes) {
  if (text.size() > max_bytes) throw InvalidSetting(field, fmt::format("is longer than {} bytes", max_bytes));
  if (printable(text) != text) throw InvalidSetting(field, "must be UTF-8 without control characters");
}

void check_path(const std::string& path) {
  const auto* type = v1::Camera::descriptor();
  for (std::size_t start = 0; start <= path.size();) {
    const auto end = std::min(path.find('.', start), path.size());
    const auto name = path.substr(start, end - start);
    const auto* field = type != nullptr ? type->FindFieldByName(name) : nullptr;
    if (field == nullptr) {
      throw Error(ErrorCode::invalid_argument,
                  fmt::format("update_mask names {}, which no camera has{}", quote(path),
                              type != nullptr ? "; " + suggest_field(*type, name) : ""));
    }
    type = field->is_repeated() ? nullptr : field->message_type();
    start = end + 1;
  }
}

std::vector<std::string> paths_to_update(const v1::Camera& given, const FieldMask& mask) {
  if (mask.paths().empty()) return populated_paths(given);
  if (mask.paths_size() > 1 || mask.paths(0) != "*") {
    for (const auto& path : mask.paths()) check_path(path);
    return {mask.paths().begin(), mask.paths().end()};
  }
  std::vector<std::string> paths(input_fields.begin(), input_fields.end());
  // A caller cannot read the password, so cannot be expected to send it back.
  if (!given.has_password()) std::erase(paths, "password");
  return paths;
}

// Scheme, host and port, of a URI without credentials. Empty for a file or a device, which is sent no
// password.
std::string destination(const std::string& uri) {
  const auto kind = source_kind(uri);
  if (kind == SourceKind::file || kind == SourceKind::v4l2) return {};
  return lower_case(uri.substr(0, uri.find_first_of("/?#", uri.find("://") + 3)));
}

}  // namespace

v1::Camera accepted(const v1::Camera& given) {
  v1::Camera camera;
  camera.set_name(given.name());
  copy_fields(given, {input_fields.begin(), input_fields.end()}, camera);
  camera.DiscardUnknownFields();
  if (camera.uri().empty()) throw InvalidSetting("uri", "is missing");
  check_text("uri", camera.uri(), 2048);
  const auto source = split_credentials({camera.uri(), camera.user(), camera.password()});
  source_kind(source.uri);
  check_text("user", source.user, 256);
  check_text("password", source.password, 256);
  check_text("profile", camera.profile(), 256);
  check_text("device", camera.device(), 256);
  camera.set_uri(source.uri);
  camera.set_user(source.user);
  camera.clear_password();
  if (!source.password.empty()) camera.set_password(source.password);
  if (populated_paths(camera.analysis()).empty()) camera.clear_analysis();
  return camera;
}

void apply_update(const v1::Camera& given, const FieldMask& mask, v1::Camera& stored) {
  const auto paths = paths_to_update(given, mask);
  const auto named = [&](const char* path) { return std::count(paths.begin(), paths.end(), path) > 0; };
  const v1::Camera before = stored;
  copy_fields(given, paths, stored);
  // What was read and is sent back unchanged has its secrets masked.
  if (stored.uri() == redact_uri(before.uri())) stored.set_uri(before.uri());
  if (stored.uri() != before.uri() && stored.uri().find("=***") != std::string::npos) {
    throw InvalidSetting("uri", "holds *** in place of a secret; a changed URI needs the secret itself");
  }

  // Credentials typed into a new URI are newer than the stored ones.
  const auto typed = split_credentials({stored.uri()});
  if (!typed.user.empty() && !named("user")) stored.clear_user();
  if (!typed.password.empty() && !named("password")) stored.clear_password();
  const bool keeps_password = stored.has_password() && !named("password");
  stored = accepted(stored);
  const auto host = destination(stored.uri());
  if (keeps_password && !host.empty() && host != destination(before.uri())) {
    throw Error(
        ErrorCode::failed_precondition,
        "the stored password is not sent to another host: give it again with the new URI, or clear it");
  }
}

v1::Camera shown(v1::Camera camera) {
  camera.set_uri(redact_uri(camera.uri()));
  camera.set_password_set(camera.has_password());
  camera.clear_password();
  return camera;
}

}  // namespace ocelli
