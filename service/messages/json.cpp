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

}  // namespace ocelli
