#include "service/fleet/camera_resource.h"

#include <google/protobuf/util/json_util.h>
#include <google/protobuf/util/time_util.h>

#include "pipeline/capture/source.h"
#include "service/fleet/kube/json_fields.h"
#include "service/model/camera_fields.h"
#include "service/model/convert.h"
#include "service/model/setting_options.h"
#include "service/model/text.h"

namespace ocelli::fleet {
namespace {

using google::protobuf::Descriptor;
using google::protobuf::FieldDescriptor;
using kube::integer_of;
using kube::Json;
using kube::member;
using kube::text_in;
namespace util = google::protobuf::util;

constexpr const char* secret_field = "passwordSecretRef";
constexpr std::size_t max_quarantine_bytes = 200;

const FieldDescriptor* field_named(const Descriptor& type, const std::string& name) {
  const FieldDescriptor* const field = type.FindFieldByCamelcaseName(name);
  return field != nullptr && (&type != v1::Camera::descriptor() || in_spec(*field)) ? field : nullptr;
}

// Makes an object of a spec into Protobuf's JSON form of `type`. Throws for a field that it lacks.
void conform(Json& object, const Descriptor& type, const std::string& path) {
  if (!object.is_object()) throw InvalidSetting(path, "must be an object");
  // kubectl reads YAML 1.1, in which a bare y is the boolean.
  if (&type == v1::Point::descriptor() && object.contains("true") && !object.contains("y")) {
    const Json y = object["true"];
    object.erase("true");
    object["y"] = y;
  }
  for (const auto& [name, value] : object.items()) {
    const FieldDescriptor* const field = field_named(type, name);
    if (field == nullptr) {
      throw InvalidSetting(path, "has " + quote(name) + ", which this version of Ocelli does not know");
    }
    if (field->message_type() == nullptr || field->is_map() || value.is_null()) continue;
    const std::string inner = path + "." + name;
    if (value.is_array()) {
      for (Json& item : value) conform(item, *field->message_type(), inner);
    } else {
      conform(value, *field->message_type(), inner);
    }
  }
}

// An unspecified enum means the default, as an unset one does, and the schema has no word for it.
void drop_unspecified(Json& object, const Descriptor& type) {
  for (int i = 0; i < type.field_count(); ++i) {
    const FieldDescriptor& field = *type.field(i);
    const auto found = object.find(field.json_name());
    if (found == object.end() || field.is_map()) continue;
    if (field.enum_type() != nullptr && *found == field.enum_type()->value(0)->name()) {
      object.erase(found);
    } else if (field.message_type() != nullptr && field.is_repeated()) {
      for (Json& item : *found) drop_unspecified(item, *field.message_type());
    } else if (field.message_type() != nullptr) {
      drop_unspecified(*found, *field.message_type());
    }
  }
}

std::optional<SecretKey> read_secret_key(const Json& reference) {
  if (reference.is_null()) return std::nullopt;
  SecretKey secret{text_in(reference, "name")};
  if (secret.name.empty()) throw InvalidSetting("passwordSecretRef.name", "is missing");
  if (const auto key = text_in(reference, "key"); !key.empty()) secret.key = key;
  return secret;
}

v1::Camera parse_spec(Json spec) {
  if (spec.is_object()) spec.erase(secret_field);
  conform(spec, *v1::Camera::descriptor(), "spec");
  util::JsonParseOptions options;
  options.case_insensitive_enum_parsing = true;
  v1::Camera camera;
  if (const auto status = util::JsonStringToMessage(kube::serialized(spec), &camera, options); !status.ok()) {
    // What follows the field's name quotes its value, which may hold a secret.
    const std::string message(status.message());
    throw InvalidSetting("spec",
                         "has a value of the wrong kind at " + quote(message.substr(0, message.find(':'))));
  }
  return camera;
}

v1::Camera checked(const v1::Camera& given) {
  v1::Camera camera = accepted(given);
  if (camera.has_password()) {
    throw InvalidSetting(split_credentials({given.uri()}).password.empty() ? "mainUri" : "uri",
                         "holds a password: put that in a Secret, and name it in passwordSecretRef");
  }
  ocelli::to_spec(camera);
  check_profiles(camera);
  return camera;
}

// What keeps pictures from being seen must take effect whatever else is wrong with a spec.
void salvage_privacy(const Json& spec, CameraResource& resource) {
  resource.camera.set_paused(member(spec, "paused") == true);
  const Json& areas = member(spec, "analysis", "privacy");
  if (areas.empty()) return;
  try {
    Json only_areas;
    only_areas["analysis"]["privacy"] = areas;
    const v1::Camera read = parse_spec(only_areas);
    to_settings(read.analysis());
    *resource.camera.mutable_analysis()->mutable_privacy() = read.analysis().privacy();
  } catch (const Error&) {
    resource.camera.clear_analysis();
    resource.unreadable_privacy = true;
  }
}

CameraStanding read_standing(const Json& status) {
  CameraStanding standing{.worker = printable(text_in(status, "worker")),
                          .reason = printable(text_in(status, "reason")),
                          .learned_profile = printable(text_in(status, "learnedProfile")),
                          .observed_generation = integer_of(member(status, "observedGeneration")),
                          .learned_main_profile = printable(text_in(status, "learnedMainProfile")),
                          .main_reason = printable(text_in(status, "mainReason"))};
  // A later version may have more states.
  const std::string state = text_in(status, "state");
  if (!state.empty() && !v1::Camera::State_Parse(state, &standing.state)) {
    standing.state = v1::Camera::STATE_UNSPECIFIED;
  }
  if (!v1::MainStream::State_Parse(text_in(status, "mainState"), &standing.main_state)) {
    standing.main_state = v1::MainStream::STATE_UNSPECIFIED;
  }
  if (const Json& verdict = member(status, "realTime"); verdict.is_boolean()) {
    standing.real_time = verdict.get<bool>();
  }
  return standing;
}

// What cannot be read counts as no command, so that the schedules decide.
v1::Arming read_arming(const Json& given) {
  v1::Arming arming;
  const std::string mode = text_in(given, "mode");
  if (mode != "ARMED" && mode != "DISARMED") return {};
  arming.set_mode(mode == "ARMED" ? v1::Arming::ARMED : v1::Arming::DISARMED);
  const Json& until = member(given, "until");
  if (until.is_null()) return arming;
  return util::TimeUtil::FromString(kube::text_of(until), arming.mutable_until()) ? arming : v1::Arming();
}

}  // namespace

bool has_password_label(const Json& secret) {
  return text_in(secret, "metadata", "labels", password_label) == "true";
}

bool in_spec(const FieldDescriptor& field) {
  return is_setting(field) && !setting_of(field).one_machine();
}

CameraResource read_camera(const Json& object) {
  const Json& metadata = member(object, "metadata");
  const Json& spec = member(object, "spec");
  CameraResource resource{.id = printable(text_in(metadata, "name")),
                          .uid = text_in(metadata, "uid"),
                          .version = text_in(metadata, "resourceVersion"),
                          .generation = integer_of(member(metadata, "generation")),
                          .forced = lower_case(text_in(metadata, "annotations", force_annotation)) == "true",
                          .status = read_standing(member(object, "status")),
                          .arming = read_arming(member(object, "status", "arming"))};
  if (const Json& why = member(metadata, "annotations", quarantine_annotation); why.is_string())
    resource.quarantine = printable(kube::text_of(why).substr(0, max_quarantine_bytes));
  v1::Camera& camera = resource.camera;
  const std::string name = "cameras/" + resource.id;
  try {
    resource.password = read_secret_key(member(spec, secret_field));
    camera = parse_spec(spec);
    camera.set_name(name);
    camera = checked(camera);
  } catch (const Error& error) {
    resource.problem = printable(error.what());
    camera.set_name(name);
    camera.set_uri(printable(redact_uri(text_in(spec, "uri"))));
    camera.set_main_uri(printable(redact_uri(text_in(spec, "mainUri"))));
    salvage_privacy(spec, resource);
  }
  google::protobuf::Timestamp created;
  if (util::TimeUtil::FromString(text_in(metadata, "creationTimestamp"), &created)) {
    *camera.mutable_create_time() = created;
  }
  return resource;
}

Json to_spec(const v1::Camera& camera, const std::optional<SecretKey>& password) {
  v1::Camera input = camera;
  const Descriptor& type = *v1::Camera::descriptor();
  for (int i = 0; i < type.field_count(); ++i) {
    if (!in_spec(*type.field(i))) v1::Camera::GetReflection()->ClearField(&input, type.field(i));
  }
  std::string text;
  if (!util::MessageToJsonString(input, &text).ok()) {
    throw Error(ErrorCode::invalid_argument, "the camera holds text that is not UTF-8");
  }
  Json spec = Json::parse(text);
  drop_unspecified(spec, type);
  if (password) spec[secret_field] = {{"name", password->name}, {"key", password->key}};
  return spec;
}

Json owned_by(const CameraResource& camera) {
  return Json::array(
      {{{"apiVersion", "ocelli.io/v1"}, {"kind", "Camera"}, {"name", camera.id}, {"uid", camera.uid}}});
}

Json status_patch(const CameraStanding& status, const std::string& version) {
  const auto unless_empty = [](const std::string& text) {
    return text.empty() ? Json() : Json(printable(text));
  };
  const bool has_main = status.main_state != v1::MainStream::STATE_UNSPECIFIED;
  return {{"metadata", {{"resourceVersion", version}}},
          {"status",
           {{"worker", unless_empty(status.worker)},
            {"state", v1::Camera::State_Name(status.state)},
            {"reason", unless_empty(status.reason)},
            {"realTime", status.real_time ? Json(*status.real_time) : Json()},
            {"learnedProfile", unless_empty(status.learned_profile)},
            {"learnedMainProfile", unless_empty(status.learned_main_profile)},
            {"mainState", has_main ? Json(v1::MainStream::State_Name(status.main_state)) : Json()},
            {"mainReason", unless_empty(status.main_reason)},
            {"observedGeneration", status.observed_generation}}}};
}

Json arming_patch(const v1::Arming& arming) {
  Json patch;
  Json& written = patch["status"]["arming"];
  if (arming.mode() == v1::Arming::MODE_UNSPECIFIED) return patch;
  written["mode"] = v1::Arming::Mode_Name(arming.mode());
  written["until"] = arming.has_until() ? Json(util::TimeUtil::ToString(arming.until())) : Json();
  return patch;
}

}  // namespace ocelli::fleet
