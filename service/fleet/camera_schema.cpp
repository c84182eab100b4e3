#include "service/fleet/camera_schema.h"

#include <fmt/core.h>

#include <cmath>
#include <nlohmann/json.hpp>

#include "service/fleet/camera_resource.h"
#include "service/model/setting_options.h"
#include "service/model/text.h"
#include "vision/settings.h"

namespace ocelli::fleet {
namespace {

using kube::Json;

// A whole number is written without a point.
Json number(double value) {
  return value == std::trunc(value) ? Json(static_cast<std::int64_t>(value)) : Json(value);
}

Json text_schema(int longest, const std::string& pattern) {
  Json schema = {{"type", "string"}, {"maxLength", longest}};
  if (!pattern.empty()) schema["pattern"] = pattern;
  return schema;
}

Json text_schema(const v1::Setting& limits) {
  Json schema = text_schema(static_cast<int>(limits.max()), limits.pattern());
  if (limits.has_min()) schema["minLength"] = number(limits.min());
  return schema;
}

Json rule(const std::string& condition, const std::string& field, const std::string& message) {
  return {{"rule", condition}, {"fieldPath", "." + field}, {"message", message}};
}

// Those on the URI stand here and not on its field, where the API server would quote it in the refusal.
Json camera_rules() {
  return Json::array({
      rule("self.uri.matches('^(?i)(rtsps?|https?|v4l2|file)://') || "
           "!self.uri.matches('^[A-Za-z][A-Za-z0-9+.-]*:/')",
           "uri", "must start with rtsp://, rtsps://, http://, https://, v4l2:// or file://, or be a path"),
      // After a host and its port, an @ is part of the path.
      rule("!self.uri.matches('^(?i)(rtsps?|https?)://.*:.*@') || "
           "self.uri.matches('^[A-Za-z]+://([A-Za-z0-9._-]+|[[][0-9A-Fa-f:.]+])(:[0-9]+)?[/?]')",
           "uri", "must not hold a password: put that in a Secret, and name it in passwordSecretRef"),
      rule("!has(self.tls) || self.uri.matches('^(?i)(rtsps|https)://')", "tls",
           "is only for a URI that starts with rtsps:// or https://"),
      rule("!(self.?evidence.?clip.orValue(false) && self.?analysis.?privacy.orValue([]).size() > 0)",
           "evidence.clip", "cannot be on for a camera with privacy areas, which a clip would show"),
  });
}

// What holds of a message as a whole.
void constrain(const Descriptor& type, Json& schema) {
  constexpr const char* rules = "x-kubernetes-validations";
  if (&type == v1::Camera::descriptor()) {
    schema[rules] = camera_rules();
  } else if (&type == v1::Point::descriptor()) {
    schema["properties"]["true"] = schema["properties"]["y"];
    schema["properties"]["true"]["description"] = "What kubectl makes of a y without quotes.";
    schema.update({{"required", Json::array({"x"})}, {"minProperties", 2}, {"maxProperties", 2}});
  } else if (&type == v1::Filter::descriptor()) {
    schema[rules] = Json::array({rule("!has(self.size) || self.size % 2 == 1", "size", "must be odd")});
  } else if (&type == v1::Edges::descriptor()) {
    const EdgeSettings usual;
    const auto ordered =
        fmt::format("(has(self.low) ? self.low : {:.1f}) <= (has(self.high) ? self.high : {:.1f})", usual.low,
                    usual.high);
    schema[rules] = Json::array({rule(ordered, "low", "must not be above high")});
  }
}

// In upper case, in lower case, and with a capital.
Json spellings(const google::protobuf::EnumDescriptor& type) {
  Json names = Json::array();
  for (int i = 1; i < type.value_count(); ++i) {
    const std::string& name = type.value(i)->name();
    names.insert(names.end(), {lower_case(name), name.front() + lower_case(name.substr(1)), name});
  }
  return names;
}

Json message_schema(const Descriptor& type);

Json value_schema(const FieldDescriptor& field) {
  switch (field.cpp_type()) {
    case FieldDescriptor::CPPTYPE_MESSAGE:
      return message_schema(*field.message_type());
    case FieldDescriptor::CPPTYPE_ENUM:
      return {{"type", "string"}, {"enum", spellings(*field.enum_type())}};
    case FieldDescriptor::CPPTYPE_STRING:
      return {{"type", "string"}};
    case FieldDescriptor::CPPTYPE_BOOL:
      return {{"type", "boolean"}};
    case FieldDescriptor::CPPTYPE_DOUBLE:
    case FieldDescriptor::CPPTYPE_FLOAT:
      return {{"type", "number"}};
    default:
      return {{"type", "integer"}};
  }
}

Json field_schema(const FieldDescriptor& field) {
  const v1::Setting& limits = setting_of(field);
  const bool bounded_by_type = !field.is_repeated() && (is_section(field) || field.enum_type() != nullptr ||
                                                        field.cpp_type() == FieldDescriptor::CPPTYPE_BOOL);
  if (bounded_by_type) return value_schema(field);
  if (!limits.has_max()) throw Error(ErrorCode::internal, field.full_name() + " has no max in its options");
  const Json min = number(limits.min());
  const Json max = number(limits.max());
  if (field.is_map()) {
    return {
        {"type", "object"}, {"maxProperties", max}, {"additionalProperties", text_schema(limits.values())}};
  }
  if (field.is_repeated()) {
    Json list = {{"type", "array"}, {"items", value_schema(field)}, {"minItems", min}, {"maxItems", max}};
    if (limits.key().empty()) return list;
    list["x-kubernetes-list-type"] = "map";
    list["x-kubernetes-list-map-keys"] = Json::array({limits.key()});
    return list;
  }
  if (field.cpp_type() == FieldDescriptor::CPPTYPE_STRING) return text_schema(limits);
  return {{"type", value_schema(field)["type"]}, {"minimum", min}, {"maximum", max}};
}

Json message_schema(const Descriptor& type) {
  Json schema = {{"type", "object"}};
  for (const auto* field : fields_of(type)) {
    if (&type == v1::Camera::descriptor() && !in_spec(*field)) continue;
    schema["properties"][field->json_name()] = field_schema(*field);
    if (setting_of(*field).required()) schema["required"].push_back(field->json_name());
  }
  constrain(type, schema);
  return schema;
}

}  // namespace

Json spec_schema() {
  Json schema = message_schema(*v1::Camera::descriptor());
  const Json name = text_schema(253, "^[a-z0-9]([a-z0-9.-]*[a-z0-9])?$");
  Json key = text_schema(253, "^[A-Za-z0-9._-]+$");
  key["default"] = SecretKey().key;
  schema["properties"]["passwordSecretRef"] = {{"type", "object"},
                                               {"required", Json::array({"name"})},
                                               {"properties", {{"name", name}, {"key", key}}}};
  return schema;
}

}  // namespace ocelli::fleet
