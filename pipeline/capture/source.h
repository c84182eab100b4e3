#pragma once

#include <string>
#include <string_view>

namespace ocelli {

// `any` is TCP, or UDP for a camera that gives no video over TCP.
enum class RtspTransport { tcp, udp, any };

// Where a camera's video comes from: rtsp://, http:// or https:// (MJPEG), v4l2:///dev/videoN, or a file, as
// file:// or a plain path. A file plays at its own pace, in a loop.
struct Source {
  std::string uri;
  std::string user;
  std::string password;
  RtspTransport transport = RtspTransport::any;
  std::string password_file;  // a path, in place of `password`; it is read again when it changes
  // A certificate is verified by its SHA-256 fingerprint, or else these authorities, or else the system's.
  std::string fingerprint;
  std::string authorities;  // PEM

  bool operator==(const Source&) const = default;
};

enum class SourceKind { rtsp, http, v4l2, file };

// Throws invalid_argument, naming the fault, for an unknown scheme or a malformed URI.
SourceKind source_kind(std::string_view uri);

// The path of a file or V4L2 source.
std::string source_path(std::string_view uri);

// Moves a user and password typed into the URI, raw or percent-encoded, to their fields. Fields already set
// win.
Source split_credentials(Source source);

// `uri`, well formed or not, with every secret in it replaced by "***".
std::string redact_uri(std::string_view uri);

}  // namespace ocelli
