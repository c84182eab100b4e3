#include "service/messages/json.h"

#include <google/protobuf/util/json_util.h>

#include "vision/error.h"

namespace ocelli {

std::string to_json(const google::protobuf::Message& message, JsonLayout layout) {
  google::protobuf::util::JsonPrintOptions options;
  options.preserve_proto_field_names = true;
  options.always_print_primitive_fields = true;
  options.add_whitespace = layout == JsonLayout::indented;
  std::string json;
  const auto status = google::protobuf::util::MessageToJsonString(message, &json, options);
  if (!status.ok()) throw Error(ErrorCode::internal, "cannot write JSON: " + status.ToString());
  if (!json.ends_with('\n')) json += '\n';
  return json;
}

void read_json(const std::string& json, google::protobuf::Message& message) {
  const auto start = json.find_first_not_of(" \t\r\n", json.starts_with("\xEF\xBB\xBF") ? 3 : 0);
  if (start == std::string::npos) return;
  const auto refuse = [&](const std::string& problem) {
    // Further lines quote the text around the fault, which may hold a password.
    throw Error(ErrorCode::invalid_argument, "the request is not a " + message.GetDescriptor()->name() +
                                                 " in JSON: " + problem.substr(0, problem.find('\n')));
  };
  if (json[start] != '{') refuse("it must be an object, in braces");
  google::protobuf::util::JsonParseOptions options;
  options.case_insensitive_enum_parsing = true;
  const auto status = google::protobuf::util::JsonStringToMessage(json.substr(start), &message, options);
  if (!status.ok()) refuse(std::string(status.message()));
}

}  // namespace ocelli
