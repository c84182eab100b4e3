#pragma once

#include <google/protobuf/message.h>

#include <memory>
#include <optional>
#include <span>
#include <string_view>

// The calls of services.proto, and what it says of each. Servers, clients and the fleet all go by these.
namespace ocelli {

using google::protobuf::Message;
using Method = google::protobuf::MethodDescriptor;

// Each may do all that the one before it may.
enum class Role { viewer, admin };

inline constexpr int max_request_bytes = 1 << 20;

// In the order of the file.
std::span<const Method* const> methods();
// By a name such as GetCamera. Null if there is none.
const Method* find_method(std::string_view name);
// Every call has a type of request to itself.
const Method& method_of(const Message& request);

// The least that may call it. Empty if none is stated, and then nobody may.
std::optional<Role> required_role(const Method& method);
// Whether a fleet passes it on to the worker that runs the camera in the request's `name`.
bool goes_to_camera_worker(const Method& method);

// An empty request or reply.
std::unique_ptr<Message> new_message(const google::protobuf::Descriptor* type);

}  // namespace ocelli
