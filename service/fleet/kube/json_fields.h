#pragma once

#include <nlohmann/json.hpp>
#include <string>

#include "service/fleet/kube/client.h"

// Reads objects that others have written. What is missing, or of another type, counts as unset.
namespace ocelli::kube {

// Null if there is none.
template <typename... Keys>
const Json& member(const Json& object, const char* key, Keys... further) {
  static const Json none;
  const auto found = object.find(key);
  if (found == object.end()) return none;
  if constexpr (sizeof...(further) > 0) {
    return member(*found, further...);
  } else {
    return *found;
  }
}

inline std::string text_of(const Json& value) {
  return value.is_string() ? value.get<std::string>() : std::string();
}

template <typename... Keys>
std::string text_in(const Json& object, Keys... keys) {
  return text_of(member(object, keys...));
}

inline std::string name_of(const Json& object) {
  return text_in(object, "metadata", "name");
}

inline std::string version_of(const Json& object) {
  return text_in(object, "metadata", "resourceVersion");
}

inline std::int64_t integer_of(const Json& value) {
  return value.is_number_integer() ? value.get<std::int64_t>() : 0;
}

// Unlike dump(), it does not throw for text that is not UTF-8.
inline std::string serialized(const Json& value) {
  return value.dump(-1, ' ', false, Json::error_handler_t::replace);
}

}  // namespace ocelli::kube
