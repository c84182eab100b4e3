#pragma once

#include <google/protobuf/message.h>

#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "vision/time.h"

// A message's fields by their dotted paths, such as "edges.low".
namespace ocelli {

using Message = google::protobuf::Message;
using google::protobuf::Descriptor;
using google::protobuf::FieldDescriptor;

// In the order of the proto file.
std::vector<const FieldDescriptor*> fields_of(const Descriptor& type);
// Those that are set, by their numbers.
std::vector<const FieldDescriptor*> populated_fields(const Message& message);
// Whether it holds one message, so that a path can go on into it.
bool is_section(const FieldDescriptor& field);
// The field at `path`, which for a map's entry is the map. Null if there is none.
const FieldDescriptor* field_at(const Descriptor& type, std::string_view path);

// Numbers, booleans and enums alike. Empty if unset or unspecified. Throws InvalidSetting for a number that
// its enum does not have.
std::optional<double> get_number(const Message& message, std::string_view path);
void set_number(Message& message, std::string_view path, double value);

// Of every field that is set, down to scalars and lists.
std::vector<std::string> populated_paths(const Message& message);

// `name` as a field of `type`, in any letter case and with or without its underscores. Null if there is none.
const FieldDescriptor* find_field(const Descriptor& type, std::string_view name);

// What to say after naming a field that `type` lacks: the one probably meant, or all of them.
std::string suggest_field(const Descriptor& type, std::string_view name);

// An enum's value in any letter case. Throws invalid_argument, listing the values, with `what` as its
// subject.
int parse_enum(const google::protobuf::EnumDescriptor& type, std::string_view text, std::string_view what);

// Sets an enum field of `message` itself from what parse_enum() takes.
void set_enum(Message& message, const std::string& field, std::string_view text);

// A C++ enum lists its proto enum's values in their order, without the unspecified one. A test compares their
// names.
template <typename ProtoEnum, typename Enum>
ProtoEnum to_proto_enum(Enum value) {
  return static_cast<ProtoEnum>(static_cast<int>(value) + 1);
}

// The two below copy between a plain struct's member and its field. An unset field leaves the member as it
// is.
template <typename T>
void read_field(const Message& message, std::string_view path, T& member) {
  const auto value = get_number(message, path);
  if (!value) return;
  if constexpr (std::is_enum_v<T>) {
    member = static_cast<T>(static_cast<int>(*value) - 1);
  } else if constexpr (std::is_arithmetic_v<T>) {
    member = static_cast<T>(*value);
  } else {
    member = std::chrono::duration_cast<T>(Seconds(*value));
  }
}

template <typename T>
void write_field(Message& message, std::string_view path, const T& member) {
  if constexpr (std::is_enum_v<T>) {
    set_number(message, path, to_proto_enum<int>(member));
  } else if constexpr (std::is_arithmetic_v<T>) {
    set_number(message, path, static_cast<double>(member));
  } else {
    set_number(message, path, Seconds(member).count());
  }
}

}  // namespace ocelli
