#pragma once

#include <google/protobuf/message.h>

#include <string>

namespace ocelli {

enum class JsonLayout { one_line, indented };

// Protobuf's JSON form with the proto's own field names, zeros included, and a newline at the end.
std::string to_json(const google::protobuf::Message& message, JsonLayout layout);

}  // namespace ocelli
