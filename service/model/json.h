#pragma once

#include <google/protobuf/message.h>

#include <string>

namespace ocelli {

enum class JsonLayout { one_line, indented };

// Protobuf's JSON form with the proto's own field names, zeros included, and a newline at the end.
std::string to_json(const google::protobuf::Message& message, JsonLayout layout);

// Takes either spelling of a field, enum values in any letter case, and no text at all for an empty message.
// Throws invalid_argument, also for a field that the message does not have.
void read_json(const std::string& json, google::protobuf::Message& message);

}  // namespace ocelli
