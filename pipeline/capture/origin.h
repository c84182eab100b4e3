#pragma once

#include <optional>
#include <string>

#include "pipeline/capture/source.h"

namespace ocelli {

// Whom a password is sent to, and how.
struct Origin {
  std::string scheme;  // in lower case, like the host
  std::string host;    // without brackets
  int port = 0;        // the scheme's, where the URI has none

  bool secure() const { return scheme == "rtsps" || scheme == "https"; }
  bool operator==(const Origin&) const = default;
};

// Empty for a file or a device. Throws what source_kind() does.
std::optional<Origin> origin_of(const std::string& uri);

// The source to which a camera's redirect leads. It keeps the login only at the same origin.
// Throws `permission_denied` for a location that is malformed, of another protocol,
// or without TLS where `from` has it.
Source redirected(const Source& from, const std::string& location);

}  // namespace ocelli
