#include "service/model/flat_settings.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>
#include <fmt/core.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>

#include "service/model/text.h"
#include "service/model/yaml.h"

namespace ocelli {
namespace {

// `index` counts only in a list.
std::string scalar_text(const Message& from, const FieldDescriptor* field, int index = 0) {
  const auto& access = *from.GetReflection();
  const bool list = field->is_repeated();
  switch (field->cpp_type()) {
    case FieldDescriptor::CPPTYPE_INT32:
      return std::to_string(access.GetInt32(from, field));
    case FieldDescriptor::CPPTYPE_DOUBLE:
      return fmt::format("{}", access.GetDouble(from, field));
    case FieldDescriptor::CPPTYPE_FLOAT:
      return fmt::format("{}", access.GetRepeatedFloat(from, field, index));
    case FieldDescriptor::CPPTYPE_BOOL:
      return access.GetBool(from, field) ? "true" : "false";
    case FieldDescriptor::CPPTYPE_ENUM:
      return lower_case(
          (list ? access.GetRepeatedEnum(from, field, index) : access.GetEnum(from, field))->name());
    default:
      return list ? access.GetRepeatedString(from, field, index) : access.GetString(from, field);
  }
}

// A client of the API may set an enum to its unspecified value, for which a file has no word.
bool unspecified(const Message& message, const FieldDescriptor* field) {
  return field->enum_type() != nullptr && !field->is_repeated() &&
         message.GetReflection()->GetEnumValue(message, field) == 0;
}

// Of a map of texts, in order.
std::map<std::string, std::string> entries_of(const Message& message, const FieldDescriptor* field) {
  const auto& access = *message.GetReflection();
  const auto& type = *field->message_type();
  std::map<std::string, std::string> entries;
  for (int i = 0; i < access.FieldSize(message, field); ++i) {
    const auto& entry = access.GetRepeatedMessage(message, field, i);
    entries[scalar_text(entry, type.map_key())] = scalar_text(entry, type.map_value());
  }
  return entries;
}

// Quotes whatever any reader of YAML could take for something other than this text.
void emit_text(YAML::Emitter& out, const std::string& text) {
  const auto plain = [](char c) { return absl::ascii_isalnum(c) || c == '-' || c == '_' || c == '.'; };
  bool truth = false;
  if (!absl::ascii_isalpha(text[0]) || !std::ranges::all_of(text, plain) ||
      YAML::convert<bool>::decode(YAML::Node(text), truth)) {
    out << YAML::DoubleQuoted;
  }
  out << text;
}

void emit_message(YAML::Emitter& out, const Message& message);

void emit_value(YAML::Emitter& out, const Message& message, const FieldDescriptor* field, int index) {
  const auto& access = *message.GetReflection();
  if (field->message_type() != nullptr) {
    emit_message(out, field->is_repeated() ? access.GetRepeatedMessage(message, field, index)
                                           : access.GetMessage(message, field));
  } else if (field->cpp_type() == FieldDescriptor::CPPTYPE_STRING) {
    emit_text(out, scalar_text(message, field, index));
  } else {
    out << scalar_text(message, field, index);
  }
}

void emit_field(YAML::Emitter& out, const Message& message, const FieldDescriptor* field) {
  if (!field->is_repeated()) return emit_value(out, message, field, 0);
  if (field->is_map()) {
    out << YAML::BeginMap;
    for (const auto& [key, value] : entries_of(message, field)) {
      emit_text(out, key);
      emit_text(out, value);
    }
    out << YAML::EndMap;
    return;
  }
  if (field->message_type() == nullptr || field->name() == "polygon") out << YAML::Flow;
  out << YAML::BeginSeq;
  for (int i = 0; i < message.GetReflection()->FieldSize(message, field); ++i) {
    emit_value(out, message, field, i);
  }
  out << YAML::EndSeq;
}

void emit_message(YAML::Emitter& out, const Message& message) {
  out << YAML::BeginMap;
  for (const auto* field : populated_fields(message)) {
    if (unspecified(message, field)) continue;
    out << field->name();
    emit_field(out, message, field);
  }
  out << YAML::EndMap;
}

void flatten_into(const Message& message, const std::string& prefix, const std::string& place,
                  FlatSettings& settings) {
  for (const auto* field : populated_fields(message)) {
    const auto path = prefix + field->name();
    if (field->is_map()) {
      for (const auto& [key, value] : entries_of(message, field)) settings[path + "." + key] = {value, place};
    } else if (field->is_repeated()) {
      YAML::Emitter out;
      out << YAML::Flow;
      emit_field(out, message, field);
      settings[path] = {out.c_str(), place};
    } else if (field->message_type() != nullptr) {
      flatten_into(message.GetReflection()->GetMessage(message, field), path + ".", place, settings);
    } else if (!unspecified(message, field)) {
      settings[path] = {scalar_text(message, field), place};
    }
  }
}

std::string in_quotes(std::string_view text) {
  YAML::Emitter out;
  out << YAML::DoubleQuoted << std::string(text);
  return out.c_str();
}

}  // namespace

FlatSettings flatten(const Message& message, const std::string& place) {
  FlatSettings settings;
  flatten_into(message, "", place, settings);
  return settings;
}

void merge_setting(const std::string& path, const std::string& text, Message& message) {
  // The text goes through the reader of files, so that both take the same values and give the same errors.
  const auto& field = *field_at(*message.GetDescriptor(), path);
  std::string yaml;
  std::string indent = "\n";
  std::string_view rest = path;
  for (bool last = false; !last;) {
    const auto name = rest.substr(0, rest.find('.'));
    rest.remove_prefix(std::min(name.size() + 1, rest.size()));
    yaml += fmt::format("{}{}:", indent, name);
    indent += ' ';
    last = rest.empty() || (field.is_map() && name == field.name());
  }
  if (!rest.empty()) {
    yaml += fmt::format("{}{}: {}", indent, in_quotes(rest), in_quotes(text));
  } else if (field.is_repeated() || field.message_type() != nullptr) {
    yaml += indent + absl::StrReplaceAll(text, {{"\n", indent}, {"\r", indent}});
  } else {
    yaml += " " + in_quotes(text);
  }

  const std::unique_ptr<Message> part(message.New());
  try {
    read_yaml(yaml, "", *part);
  } catch (const Error& error) {
    const std::string_view located = error.what();
    throw Error(error.code(), std::string(located.substr(located.find(": ") + 2)));
  }
  message.MergeFrom(*part);
}

void merge_settings(const FlatSettings& settings, Message& message) {
  for (const auto& [path, setting] : settings) {
    if (setting.text && field_at(*message.GetDescriptor(), path) != nullptr) {
      merge_setting(path, *setting.text, message);
    }
  }
}

std::string text_at(const FlatSettings& settings, const std::string& path) {
  const auto found = settings.find(path);
  return found != settings.end() ? found->second.text.value_or("") : "";
}

std::string to_yaml(const Message& message) {
  YAML::Emitter out;
  emit_message(out, message);
  return std::string(out.c_str()) + "\n";
}

}  // namespace ocelli
