#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "service/fleet/kube/json_fields.h"
#include "vision/error.h"

// What the API server sends. Nothing here trusts its shape.
namespace ocelli::kube {

// etcd takes objects of 1.5 MiB, which JSON's escapes can make several times longer.
inline constexpr std::size_t max_line_bytes = 8 << 20;

// Throws `unavailable` unless it is a JSON object. The message quotes none of it, as it may be a Secret.
Json parse_object(std::string_view text);

// For an HTTP status other than 2xx. `body` should be a Status, but a proxy's is not.
Error failure_of(long status, std::string_view body);

// Cuts a watch into lines and hands over their events, each with a version and, but for a bookmark, a name.
// One thread at a time.
class WatchReader {
 public:
  using Listener = std::function<void(Client::Change, Json)>;

  explicit WatchReader(Listener event) : event_(std::move(event)) {}

  // Throws what an ERROR event stands for, and `unavailable` for a line that is too long or no event.
  void feed(std::string_view bytes);

 private:
  void read(std::string_view line) const;

  Listener event_;
  std::string partial_;
};

}  // namespace ocelli::kube
