#pragma once

#include <array>
#include <map>
#include <string>
#include <string_view>

namespace ocelli {

// In the order of Object.Class in analysis.proto.
enum class ObjectClass { unknown, person, vehicle, animal };
inline constexpr std::array<std::string_view, 4> object_class_names = {"unknown", "person", "vehicle",
                                                                       "animal"};

constexpr std::string_view name_of(ObjectClass kind) {
  return object_class_names.at(static_cast<std::size_t>(kind));
}

// A class of which there is none is left out.
template <typename Count>
using ByClass = std::map<ObjectClass, Count>;

struct Classification {
  ObjectClass kind = ObjectClass::unknown;
  std::string label;     // the model's own word, such as "truck"; empty while unknown
  float confidence = 0;  // from 0 to 1

  bool operator==(const Classification&) const = default;
};

}  // namespace ocelli
