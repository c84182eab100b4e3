#pragma once

#include <functional>
#include <span>
#include <string_view>

#include "service/api/api.h"
#include "service/model/caller.h"

namespace ocelli {

inline constexpr int max_request_bytes = 1 << 20;

// One call of services.proto. Every transport serves exactly these.
struct Method {
  using Message = google::protobuf::Message;

  const google::protobuf::MethodDescriptor* descriptor;
  Role role;               // the least that may call it; calls that change something need admin
  const Message* request;  // an empty one
  // A call that is no stream sends one reply, and does not say that it has subscribed.
  std::function<void(Api& api, const Message& request, Subscriber<Message>& replies)> invoke;
};

std::span<const Method> methods();

// By a name such as GetCamera. Null if there is none.
const Method* find_method(std::string_view name);

}  // namespace ocelli
