#pragma once

#include <functional>
#include <string>

#include "ocelli/v1/options.pb.h"
#include "service/model/fields.h"

// What follows from the `(setting)` options in the proto files.
namespace ocelli {

// Empty for a field that has none.
const v1::Setting& setting_of(const FieldDescriptor& field);
// Of a Camera's fields, these are the ones that a caller may set.
bool is_setting(const FieldDescriptor& field);

// Throws InvalidSetting, with a path that starts at `message`, for whatever is missing or outside its limits.
void check_settings(const Message& message);
// The same for one field, and all that is inside it.
void check_setting(const Message& message, const FieldDescriptor& field);
// For a text that is no field of its own.
void check_text(const std::string& path, const std::string& text, const v1::Setting& limits);

// Sets every field that has a default. A section that needs a setting of its own, such as `mqtt`, stays
// unset.
void set_defaults(Message& message);

template <typename Settings>
Settings defaults_of() {
  Settings settings;
  set_defaults(settings);
  return settings;
}

// Lets `visit` change every path that is set, at any depth.
void for_each_file(Message& message, const std::function<void(std::string&)>& visit);

}  // namespace ocelli
