#include "service/model/object_classes.h"

#include <fmt/core.h>

#include "service/model/text.h"
#include "vision/settings.h"

namespace ocelli {
namespace {

bool is_class(int number) {
  return number != v1::Object::CLASS_UNSPECIFIED && v1::Object::Class_IsValid(number);
}

ObjectClass to_class(int number) {
  return static_cast<ObjectClass>(number - 1);
}

}  // namespace

std::vector<ObjectClass> to_classes(const google::protobuf::RepeatedField<int>& numbers) {
  std::vector<ObjectClass> classes;
  for (const int number : numbers) {
    if (!is_class(number)) throw InvalidSetting("classes", fmt::format("has no value numbered {}", number));
    classes.push_back(to_class(number));
  }
  return classes;
}

std::vector<ObjectClass> classes_of(const v1::Event& event) {
  std::vector<ObjectClass> classes;
  const auto add = [&](const v1::Track& track) {
    if (is_class(track.class_())) classes.push_back(to_class(track.class_()));
  };
  for (const v1::Track& track : event.motion().tracks()) add(track);
  add(event.visit().track());
  add(event.crossing().track());
  return classes;
}

std::string unheeded_classes(const v1::Analysis& analysis, bool has_model) {
  const v1::Detection& detection = analysis.detection();
  if (has_model && (detection.has_enabled() ? detection.enabled() : DetectionSettings().enabled)) return {};
  std::vector<std::string> shapes;
  for (const v1::Zone& zone : analysis.zones()) {
    if (!zone.classes().empty()) shapes.push_back("zone " + zone.id());
  }
  for (const v1::Line& line : analysis.lines()) {
    if (!line.classes().empty()) shapes.push_back("line " + line.id());
  }
  if (shapes.empty()) return {};
  return fmt::format("{}, so every track counts in {}, whatever its class",
                     has_model ? "detection.enabled is false" : "there is no model", join(shapes, ", "));
}

}  // namespace ocelli
