#pragma once

#include <nlohmann/json.hpp>
#include <string>

#include "service/fleet/kube/client.h"

// Reads objects that others have written. What is missing, or of another type, counts as unset.
namespace ocelli::fleet {

// Null if there is none.
template <typename... Keys>
const kube::Json& member(const kube::Json& object, const char* key, Keys... further) {
  static const kube::Json none;
  const auto found = object.find(key);
  if (found == object.end()) return none;
  if constexpr (sizeof...(further) > 0) {
    return member(*found, further...);
  } else {
    return *found;
  }
}

inline std::string text_of(const kube::Json& value) {
  return value.is_string() ? value.get<std::string>() : std::string();
}

inline std::int64_t integer_of(const kube::Json& value) {
  return value.is_number_integer() ? value.get<std::int64_t>() : 0;
}

// Unlike dump(), it does not throw for text that is not UTF-8.
inline std::string serialized(const kube::Json& value) {
  return value.dump(-1, ' ', false, kube::Json::error_handler_t::replace);
}

}  // namespace ocelli::fleet
