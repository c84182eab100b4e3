#include "pipeline/capture/origin.h"

#include <absl/strings/ascii.h>

#include "pipeline/base/host_port.h"
#include "pipeline/media/gst/owner.h"
#include "vision/error.h"

namespace ocelli {
namespace {

int usual_port(const std::string& scheme) {
  if (scheme == "http") return 80;
  if (scheme == "https") return 443;
  return 554;  // GStreamer takes it for rtsps too
}

}  // namespace

std::optional<Origin> origin_of(const std::string& uri) {
  const SourceKind kind = source_kind(uri);
  if (kind != SourceKind::rtsp && kind != SourceKind::http) return std::nullopt;
  const std::string plain = split_credentials({uri}).uri;
  const std::string scheme = plain.substr(0, plain.find("://"));
  const std::size_t start = scheme.size() + 3;
  const auto [host, port] =
      split_host_port(plain.substr(start, plain.find_first_of("/?", start) - start)).value();
  return Origin{scheme, absl::AsciiStrToLower(host), port.value_or(usual_port(scheme))};
}

Source redirected(const Source& from, const std::string& location) {
  const auto flags = static_cast<GUriFlags>(G_URI_FLAGS_ENCODED | G_URI_FLAGS_PARSE_RELAXED);
  // GLib fails an assertion when it resolves some of these, such as rtsp:/.//a.
  const bool lacks_host = g_uri_peek_scheme(location.c_str()) &&
                          !g_uri_split_network(location.c_str(), flags, nullptr, nullptr, nullptr, nullptr);
  const gst::Owner<char> whole(
      lacks_host ? nullptr : g_uri_resolve_relative(from.uri.c_str(), location.c_str(), flags, nullptr));
  Source to{.uri = whole ? whole.get() : "", .transport = from.transport};
  try {
    if (source_kind(to.uri) != source_kind(from.uri)) to.uri.clear();
  } catch (const Error&) {
    to.uri.clear();
  }
  if (to.uri.empty())
    throw Error(ErrorCode::permission_denied, "the camera redirects to an unusable address");

  to = split_credentials(std::move(to));
  const Origin here = origin_of(from.uri).value();
  const Origin there = origin_of(to.uri).value();
  if (here.secure() && !there.secure()) {
    throw Error(ErrorCode::permission_denied, "the camera redirects to an address without TLS");
  }
  if (here == there) {
    Source same = from;
    same.uri = to.uri;
    return same;
  }
  to.fingerprint = from.fingerprint;
  to.authorities = from.authorities;
  return to;
}

}  // namespace ocelli
