#include "pipeline/capture/origin.h"

#include <absl/strings/ascii.h>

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
  const std::size_t start = uri.find("://") + 3;
  const std::string address =
      absl::AsciiStrToLower(uri.substr(start, uri.find_first_of("/?", start) - start));
  const bool bracketed = address.starts_with('[');
  const std::size_t colon = address.find(':', bracketed ? address.find(']') : 0);
  Origin origin{absl::AsciiStrToLower(uri.substr(0, start - 3)), address.substr(0, colon)};
  if (bracketed) origin.host = origin.host.substr(1, origin.host.size() - 2);
  origin.port = colon == std::string::npos ? usual_port(origin.scheme) : std::stoi(address.substr(colon + 1));
  return origin;
}

Source redirected(const Source& from, const std::string& location) {
  const auto flags = static_cast<GUriFlags>(G_URI_FLAGS_ENCODED | G_URI_FLAGS_PARSE_RELAXED);
  const gst::Owner<char> whole(g_uri_resolve_relative(from.uri.c_str(), location.c_str(), flags, nullptr));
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
