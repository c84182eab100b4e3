#include "service/fleet/camera_schema.h"

#include <fmt/core.h>

#include <map>
#include <nlohmann/json.hpp>

#include "pipeline/capture/trust.h"
#include "pipeline/scene/timetable.h"
#include "service/fleet/camera_resource.h"
#include "service/model/text.h"
#include "vision/decoder.h"
#include "vision/settings.h"

namespace ocelli::fleet {
namespace {

using google::protobuf::Descriptor;
using google::protobuf::FieldDescriptor;
using kube::Json;

constexpr int day_seconds = 86400;
constexpr int max_variance = 255 * 255;
constexpr int max_labels = 32;

Json range(const Json& low, const Json& high) {
  return {{"minimum", low}, {"maximum", high}};
}

Json text(std::size_t longest, const char* pattern = nullptr) {
  Json limit = {{"maxLength", longest}};
  if (pattern != nullptr) limit["pattern"] = pattern;
  return limit;
}

Json items(int fewest, int most) {
  return {{"minItems", fewest}, {"maxItems", most}};
}

Json shapes_with_ids() {
  Json limit = items(0, AnalysisSettings::max_shapes);
  limit["x-kubernetes-list-type"] = "map";
  limit["x-kubernetes-list-map-keys"] = Json::array({"id"});
  return limit;
}

Json labels(const Json& value) {
  Json limit = {{"maxProperties", max_labels}, {"additionalProperties", value}};
  limit["additionalProperties"]["type"] = "string";
  return limit;
}

// By a field's name in the proto. A test holds each range to what the service takes.
const std::map<std::string, Json>& limits() {
  const Json id = text(63, "^[A-Za-z0-9][A-Za-z0-9._-]*$");
  const Json share = range(0, 1);
  const Json duration = range(0, day_seconds);
  const Json polygon = items(3, AnalysisSettings::max_polygon_points);
  static const std::map<std::string, Json> table = {
      {"Camera.uri", {{"minLength", 1}, {"maxLength", 2048}}},
      {"Camera.user", text(256)},
      {"Camera.priority", range(-1000, 1000)},
      {"Camera.profile", text(256, "^([0-9]+[xX][0-9]+(@[0-9.]+)?(:[A-Za-z0-9.+]+){0,3})?$")},
      {"Camera.labels", labels(text(256))},
      {"Camera.node_selector", labels(text(63, "^([A-Za-z0-9]([A-Za-z0-9._-]*[A-Za-z0-9])?)?$"))},
      {"Camera.Tls.ca", text(max_authorities_bytes)},
      {"Camera.Tls.fingerprint", text(256)},
      {"Camera.Evidence.pre_roll_seconds", range(0, 60)},
      {"Camera.Evidence.post_roll_seconds", range(0, 60)},
      {"Schedule.time_zone", text(64, "^[A-Za-z0-9/_+-]*$")},
      {"Schedule.periods", items(0, Timetable::max_periods)},
      {"Schedule.Period.days", items(0, 7)},
      {"Schedule.Period.start", text(5, "^([01]?[0-9]|2[0-3]):[0-5][0-9]$")},
      {"Schedule.Period.end", text(5, "^(([01]?[0-9]|2[0-3]):[0-5][0-9]|24:00)$")},
      {"Analysis.max_side", range(0, max_picture_side)},
      {"Analysis.fps", range(0, 1000)},
      {"Analysis.ignore", items(0, AnalysisSettings::max_shapes)},
      {"Analysis.privacy", items(0, AnalysisSettings::max_shapes)},
      {"Analysis.zones", shapes_with_ids()},
      {"Analysis.lines", shapes_with_ids()},
      {"Filter.size", range(1, FilterSettings::max_side)},
      {"Filter.sigma", range(0, 100)},
      {"Filter.rows", items(0, FilterSettings::max_side)},
      {"Filter.Row.weights", items(1, FilterSettings::max_side)},
      {"Background.Adaptive.min_threshold", range(1, 255)},
      {"Background.Adaptive.learning_seconds", range(0.1, 60)},
      {"Background.Adaptive.absorption_seconds", range(0.1, 300)},
      {"Background.Mog2.history", range(2, 1'000'000)},
      {"Background.Mog2.var_threshold", range(0.1, 10000)},
      {"Background.Mog2.var_threshold_gen", range(0.1, 10000)},
      {"Background.Mog2.background_ratio", range(0.01, 1)},
      {"Background.Mog2.var_init", range(0.01, max_variance)},
      {"Background.Mog2.var_min", range(0.01, max_variance)},
      {"Background.Mog2.var_max", range(0.01, max_variance)},
      {"Background.Mog2.complexity_reduction", range(0, 0.5)},
      {"Background.Mog2.shadow_threshold", share},
      {"Background.Robust.sensitivity", share},
      {"Background.Robust.absorption_seconds", range(1, 3600)},
      {"Edges.low", range(0, 2040)},
      {"Edges.high", range(0, 2040)},
      {"Morphology.open_radius", range(0, MorphologySettings::max_radius)},
      {"Morphology.close_radius", range(0, MorphologySettings::max_radius)},
      {"Motion.min_size", share},
      {"Motion.min_duration_seconds", duration},
      {"Motion.gap_seconds", duration},
      {"Point.x", share},
      {"Point.y", share},
      {"Area.polygon", polygon},
      {"Zone.id", id},
      {"Zone.polygon", polygon},
      {"Zone.min_size", share},
      {"Zone.min_duration_seconds", duration},
      {"Zone.gap_seconds", duration},
      {"Line.id", id},
      {"Tracking.max_unseen_seconds", range(0, 60)},
      {"Tamper.min_duration_seconds", duration},
      {"Tamper.frozen_seconds", duration},
  };
  return table;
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
    schema["required"] = Json::array({"uri"});
    schema[rules] = camera_rules();
  } else if (&type == v1::Point::descriptor()) {
    schema["properties"]["true"] = schema["properties"]["y"];
    schema["properties"]["true"]["description"] = "What kubectl makes of a y without quotes.";
    schema.update({{"required", Json::array({"x"})}, {"minProperties", 2}, {"maxProperties", 2}});
  } else if (&type == v1::Area::descriptor()) {
    schema["required"] = Json::array({"polygon"});
  } else if (&type == v1::Zone::descriptor()) {
    schema["required"] = Json::array({"id", "polygon"});
  } else if (&type == v1::Line::descriptor()) {
    schema["required"] = Json::array({"id", "start", "end"});
  } else if (&type == v1::Schedule::Period::descriptor()) {
    schema["required"] = Json::array({"start", "end"});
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
  Json schema = field.is_map() ? Json{{"type", "object"}} : value_schema(field);
  if (field.is_repeated() && !field.is_map()) schema = {{"type", "array"}, {"items", schema}};
  const std::string name = field.full_name().substr(field.file()->package().size() + 1);
  if (const auto limit = limits().find(name); limit != limits().end()) {
    schema.update(limit->second);
  } else if (!schema.contains("properties") && !schema.contains("enum") && schema["type"] != "boolean") {
    throw Error(ErrorCode::internal, "the schema of Camera has no limit for " + name);
  }
  return schema;
}

Json message_schema(const Descriptor& type) {
  Json schema = {{"type", "object"}};
  for (int i = 0; i < type.field_count(); ++i) {
    const FieldDescriptor& field = *type.field(i);
    if (&type == v1::Camera::descriptor() && !in_spec(field)) continue;
    schema["properties"][field.json_name()] = field_schema(field);
  }
  constrain(type, schema);
  return schema;
}

}  // namespace

Json spec_schema() {
  Json schema = message_schema(*v1::Camera::descriptor());
  Json name = text(253, "^[a-z0-9]([a-z0-9.-]*[a-z0-9])?$");
  Json key = text(253, "^[A-Za-z0-9._-]+$");
  name["type"] = key["type"] = "string";
  key["default"] = SecretKey().key;
  schema["properties"]["passwordSecretRef"] = {{"type", "object"},
                                               {"required", Json::array({"name"})},
                                               {"properties", {{"name", name}, {"key", key}}}};
  return schema;
}

}  // namespace ocelli::fleet
