#include "service/model/setting_options.h"

#include <absl/strings/numbers.h>
#include <fmt/core.h>

#include <algorithm>

#include "service/model/setting_path.h"
#include "service/model/text.h"
#include "service/model/yaml.h"

namespace ocelli {
namespace {

void check_range(const std::string& path, double value, double min, const v1::Setting& limits,
                 const char* usual_refusal) {
  if (!limits.has_max() || (value >= min && value <= limits.max())) return;
  const std::string words = limits.refusal().empty() ? usual_refusal : limits.refusal();
  throw InvalidSetting(path, fmt::format(fmt::runtime(words), fmt::arg("min", min),
                                         fmt::arg("max", limits.max()), fmt::arg("value", value)));
}

std::optional<double> number_or_default(const Message& message, const std::string& name) {
  if (const auto given = get_number(message, name)) return given;
  double usual = 0;
  const bool has_default =
      absl::SimpleAtod(setting_of(*field_at(*message.GetDescriptor(), name)).default_(), &usual);
  return has_default ? std::optional(usual) : std::nullopt;
}

void check_number(const Message& message, const std::string& name, const v1::Setting& limits) {
  // A default can be too low for another number that is given.
  const bool relative = !limits.at_least().empty();
  const auto value = relative ? number_or_default(message, name) : get_number(message, name);
  const double min = relative ? number_or_default(message, limits.at_least()).value() : limits.min();
  if (value) check_range(name, *value, min, limits, "must be from {min} to {max}, not {value}");
}

void check_list(const Message& message, const FieldDescriptor& field, const v1::Setting& limits) {
  const auto& access = *message.GetReflection();
  const int size = access.FieldSize(message, &field);
  check_range(field.name(), size, limits.min(), limits, "must hold {min} to {max} items, not {value}");
  if (field.message_type() == nullptr || field.is_map()) return;
  for (int i = 0; i < size; ++i) {
    within(fmt::format("{}[{}]", field.name(), i),
           [&] { check_settings(access.GetRepeatedMessage(message, &field, i)); });
  }
}

bool has_required_field(const Descriptor& type) {
  return std::ranges::any_of(fields_of(type),
                             [](const auto* field) { return setting_of(*field).required(); });
}

}  // namespace

const v1::Setting& setting_of(const FieldDescriptor& field) {
  return field.options().GetExtension(v1::setting);
}

bool is_setting(const FieldDescriptor& field) {
  return field.options().HasExtension(v1::setting);
}

void check_settings(const Message& message) {
  for (const auto* field : fields_of(*message.GetDescriptor())) check_setting(message, *field);
}

void check_setting(const Message& message, const FieldDescriptor& field) {
  const auto& access = *message.GetReflection();
  const v1::Setting& limits = setting_of(field);
  const bool unset = !field.is_repeated() && !access.HasField(message, &field);
  if (unset && limits.required()) throw InvalidSetting(field.name(), "is missing");
  if (limits.custom_check()) return;
  if (field.is_repeated()) {
    check_list(message, field, limits);
  } else if (field.message_type() != nullptr) {
    if (!unset) within(field.name(), [&] { check_settings(access.GetMessage(message, &field)); });
  } else if (limits.has_max() && field.cpp_type() == FieldDescriptor::CPPTYPE_STRING) {
    check_text(field.name(), access.GetString(message, &field), limits);
  } else if (limits.has_max()) {
    check_number(message, field.name(), limits);
  }
}

void check_text(const std::string& path, const std::string& text, const v1::Setting& limits) {
  check_range(path, static_cast<double>(text.size()), 0, limits, "is longer than {max} bytes");
  if (printable(text) != text) throw InvalidSetting(path, "must be UTF-8 without control characters");
}

void set_defaults(Message& message) {
  for (const auto* field : fields_of(*message.GetDescriptor())) {
    if (const std::string& usual = setting_of(*field).default_(); !usual.empty()) {
      read_yaml(field->name() + ": " + usual, field->file()->name(), message);
    } else if (is_section(*field) && !has_required_field(*field->message_type())) {
      Message& section = *message.GetReflection()->MutableMessage(&message, field);
      set_defaults(section);
      if (section.ByteSizeLong() == 0) message.GetReflection()->ClearField(&message, field);
    }
  }
}

void for_each_file(Message& message, const std::function<void(std::string&)>& visit) {
  const auto& access = *message.GetReflection();
  for (const auto* field : populated_fields(message)) {
    if (setting_of(*field).file()) {
      std::string path = access.GetString(message, field);
      visit(path);
      access.SetString(&message, field, path);
    } else if (is_section(*field)) {
      for_each_file(*access.MutableMessage(&message, field), visit);
    } else if (field->message_type() != nullptr) {
      for (int i = 0; i < access.FieldSize(message, field); ++i) {
        for_each_file(*access.MutableRepeatedMessage(&message, field, i), visit);
      }
    }
  }
}

}  // namespace ocelli
