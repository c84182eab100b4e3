#pragma once

#include <google/protobuf/message.h>

#include <string>
#include <string_view>

#include "service/transport/access/caller.h"

// The audit log's lines on who changed what, and who was refused. Any thread may call these.
namespace ocelli {

// What a request is about and which fields it gives, but never a camera's settings, which may be secrets.
// Whatever the request holds, this is one line of ASCII.
std::string describe_change(const google::protobuf::Message& request);

// `outcome` is the name of a status code, and `details` come from describe_change().
void audit_call(std::string_view call, const Caller& caller, const Credentials& credentials,
                std::string_view outcome, std::string_view details);

// At most one line a second, as anyone can cause these.
void audit_stranger(std::string_view call, const Credentials& credentials, std::string_view problem);

}  // namespace ocelli
