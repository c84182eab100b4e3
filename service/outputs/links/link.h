#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>

#include "ocelli/v1/event.pb.h"
#include "vision/time.h"

namespace ocelli {

// Links have a path of their own, so that a proxy can open it to the world and nothing else.
inline constexpr std::string_view link_prefix = "/links/";

// An event's id on one machine, with its time. A state folder that is new or restored gives the id alone to
// another event. ReadEvidence takes either. A fleet's ids end in the time already.
std::string dated_id(const v1::Event& event);

// The right to read one file of one event, until a time.
struct Link {
  std::string event;  // its dated id, or that in a fleet
  v1::Evidence::Kind kind = v1::Evidence::PICTURE;
  std::int64_t expires_s = 0;  // since 1970

  UtcTime event_time() const;
  std::string signature(std::string_view key) const;
  // The path and the query.
  std::string address(std::string_view key) const;
};

// A link as somebody shows it.
struct ShownLink : Link {
  // Nothing in it has been verified. Throws invalid_argument, which quotes none of it.
  static ShownLink parse(std::string_view path, std::string_view query);

  std::string claimed_signature;
  std::map<std::string, std::string> parameters;  // all of them, since apps add their own
};

}  // namespace ocelli
