#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "service/model/fields.h"

// A camera as text by dotted path, such as "analysis.edges.low" or "labels.site": the one form in which CSV
// and YAML are merged and compared. A list is a single setting, in YAML's flow style.
namespace ocelli {

struct FlatSetting {
  std::optional<std::string> text;  // without any, it and all under it return to their defaults
  std::string place;                // "FILE, line N: ", if a file gave it
  bool blank = false;               // a cell with nothing in it, which has a place and changes nothing
};
using FlatSettings = std::map<std::string, FlatSetting>;

// What is set in `message`.
FlatSettings flatten(const Message& message, const std::string& place = {});

// Merges one setting into `message`. Throws invalid_argument, naming the path, if the text does not fit.
void merge_setting(const std::string& path, const std::string& text, Message& message);
// Merges all for which `message` has a field.
void merge_settings(const FlatSettings& settings, Message& message);

// Empty if it is not set.
std::string text_at(const FlatSettings& settings, const std::string& path);

// YAML that read_yaml() turns into the same message.
std::string to_yaml(const Message& message);

}  // namespace ocelli
