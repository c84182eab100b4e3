#include "service/model/json.h"

#include <absl/strings/str_replace.h>
#include <google/protobuf/util/field_mask_util.h>
#include <google/protobuf/util/json_util.h>

#include "vision/error.h"

namespace ocelli {
namespace {

using google::protobuf::FieldDescriptor;
using google::protobuf::Message;

constexpr std::size_t small_message_bytes = 256 << 10;

std::string at_once(const Message& message, JsonLayout layout) {
  google::protobuf::util::JsonPrintOptions options;
  options.preserve_proto_field_names = true;
  options.always_print_primitive_fields = true;
  options.add_whitespace = layout == JsonLayout::indented;
  std::string json;
  const auto status = google::protobuf::util::MessageToJsonString(message, &json, options);
  if (!status.ok()) throw Error(ErrorCode::internal, "cannot write JSON: " + status.ToString());
  if (json.ends_with('\n')) json.pop_back();
  return json;
}

// To print zeros, Protobuf builds a tree of some 40 times the size of the text. So the items of a long list
// are printed one by one. That list is the first field, as in every reply that has one.
std::string item_by_item(const Message& message, const FieldDescriptor& list, JsonLayout layout) {
  google::protobuf::FieldMask others;
  for (int i = 1; i < message.GetDescriptor()->field_count(); ++i)
    others.add_paths(message.GetDescriptor()->field(i)->name());
  const std::unique_ptr<Message> rest(message.New());
  google::protobuf::util::FieldMaskUtil::MergeMessageTo(message, others, {}, rest.get());
  const std::string frame = at_once(*rest, layout);
  const auto inside = frame.find("[]", frame.find('"' + list.name() + '"')) + 1;

  const bool indented = layout == JsonLayout::indented;
  std::string json = frame.substr(0, inside);
  const auto& access = *message.GetReflection();
  for (int i = 0; i < access.FieldSize(message, &list); ++i) {
    const auto item = at_once(access.GetRepeatedMessage(message, &list, i), layout);
    if (i > 0) json += ',';
    json += indented ? absl::StrReplaceAll('\n' + item, {{"\n", "\n  "}}) : item;
  }
  return std::move(json.append(indented ? "\n " : "").append(frame, inside));
}

}  // namespace

std::string to_json(const Message& message, JsonLayout layout) {
  const auto& type = *message.GetDescriptor();
  const auto* first = type.field_count() > 0 ? type.field(0) : nullptr;
  const bool long_list =
      first != nullptr && first->is_repeated() && !first->is_map() && first->message_type() != nullptr &&
      message.GetReflection()->FieldSize(message, first) > 1 && message.ByteSizeLong() > small_message_bytes;
  return (long_list ? item_by_item(message, *first, layout) : at_once(message, layout)) + '\n';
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
