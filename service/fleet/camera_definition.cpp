#include "service/fleet/camera_definition.h"

#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "service/fleet/camera_resource.h"
#include "service/fleet/camera_schema.h"

namespace ocelli::fleet {
namespace {

using kube::Json;

// Everything but the spec. The state has no list of values, so that a later worker can write a new one.
constexpr const char* frame = R"({
  "apiVersion": "apiextensions.k8s.io/v1",
  "kind": "CustomResourceDefinition",
  "metadata": {"name": "cameras.ocelli.io"},
  "spec": {
    "group": "ocelli.io",
    "names": {"kind": "Camera", "listKind": "CameraList", "plural": "cameras", "singular": "camera"},
    "scope": "Namespaced",
    "versions": [{
      "name": "v1", "served": true, "storage": true,
      "subresources": {"status": {}},
      "selectableFields": [{"jsonPath": ".status.worker"}, {"jsonPath": ".status.state"}],
      "additionalPrinterColumns": [
        {"name": "State", "type": "string", "jsonPath": ".status.state"},
        {"name": "Worker", "type": "string", "jsonPath": ".status.worker"},
        {"name": "Real time", "type": "boolean", "jsonPath": ".status.realTime"},
        {"name": "Age", "type": "date", "jsonPath": ".metadata.creationTimestamp"},
        {"name": "Reason", "type": "string", "jsonPath": ".status.reason", "priority": 1}],
      "schema": {"openAPIV3Schema": {
        "type": "object",
        "description": "A camera for Ocelli to analyse. Its name is the camera's id.",
        "required": ["spec"],
        "x-kubernetes-validations": [{
          "rule": "self.metadata.name.size() <= 63",
          "message": "the name is the camera's id, and must be at most 63 characters"}],
        "properties": {
          "apiVersion": {"type": "string"},
          "kind": {"type": "string"},
          "metadata": {"type": "object"},
          "status": {"type": "object", "default": {}, "properties": {
            "worker": {"type": "string", "description": "The worker that has the camera."},
            "state": {"type": "string", "default": "PENDING",
                      "description": "As in Ocelli's API. PENDING while no worker has the camera."},
            "reason": {"type": "string", "description": "Why it is in that state."},
            "realTime": {"type": "boolean",
                         "description": "Whether its analysis keeps up. Absent until that has been judged."},
            "learnedProfile": {"type": "string", "description": "What it was last seen to send."},
            "observedGeneration": {"type": "integer", "format": "int64",
                                   "description": "Of the spec that this status is about."}}}}}}}]}})";

// Apart from the Camera, so that no controller holds or watches them, and reading Cameras shows no picture.
constexpr const char* view_definition = R"({
  "apiVersion": "apiextensions.k8s.io/v1",
  "kind": "CustomResourceDefinition",
  "metadata": {"name": "cameraviews.ocelli.io"},
  "spec": {
    "group": "ocelli.io",
    "names": {"kind": "CameraView", "listKind": "CameraViewList", "plural": "cameraviews",
              "singular": "cameraview"},
    "scope": "Namespaced",
    "versions": [{
      "name": "v1", "served": true, "storage": true,
      "schema": {"openAPIV3Schema": {
        "type": "object",
        "description": "A camera's proper view, by which its next worker finds tampering. Workers write it.",
        "properties": {
          "apiVersion": {"type": "string"},
          "kind": {"type": "string"},
          "metadata": {"type": "object"},
          "source": {"type": "string", "description": "The URI that showed it, without secrets."},
          "view": {"type": "string", "format": "byte", "maxLength": 65536,
                   "description": "64 by 36 cells, without those of privacy areas."}}}}}]}})";

// For `kubectl explain`. Compiled descriptors do not carry the proto's comments.
void describe(Json& fields) {
  const std::pair<const char*, std::string> descriptions[] = {
      {"uri",
       "rtsp:// or rtsps://, http:// or https:// (MJPEG), v4l2:///dev/videoN, or a file under the "
       "workers' media root."},
      {"user", "To log in as."},
      {"passwordSecretRef",
       std::string("A Secret of this namespace, which must have the label ") + password_label + "=true."},
      {"transport", "Of RTSP. Default tcp."},
      {"decoder", "Default auto: the device's hardware where it can, and software otherwise."},
      {"analysis", "As in a settings file, with names in lowerCamelCase. What is unset takes its default."},
      {"priority", "The highest is placed first, and shed last. Default 0."},
      {"profile",
       "What the camera sends, such as 1920x1080@25:h264, so that it is placed by its true cost "
       "before it has connected."},
      {"paused", "A paused camera is not connected, and keeps its share."},
      {"schedule", "When it reports motion, zone and line events. Default always."},
      {"labels", "Ocelli's own labels of the camera."},
      {"tls", "How the certificate of an rtsps:// or https:// camera is verified."},
      {"evidence", "What is kept of each event that starts something."},
      {"nodeSelector", "Labels that the node of its worker must have."}};
  for (const auto& [name, description] : descriptions) fields.at(name)["description"] = description;
}

void emit_text(const std::string& text, YAML::Emitter& out) {
  bool ignored = false;
  if (YAML::convert<bool>::decode(YAML::Node(text), ignored)) out << YAML::DoubleQuoted;
  out << text;
}

void emit(const Json& value, YAML::Emitter& out) {
  if (value.is_string()) return emit_text(value.get<std::string>(), out);
  if (!value.is_structured()) {
    out << value.dump();
    return;
  }
  constexpr std::size_t short_line = 72;
  const bool flat =
      std::none_of(value.begin(), value.end(), [](const Json& in) { return in.is_structured(); });
  if (flat && (value.is_array() || value.dump().size() <= short_line)) out << YAML::Flow;
  out << (value.is_array() ? YAML::BeginSeq : YAML::BeginMap);
  for (const auto& [key, inner] : value.items()) {
    if (value.is_object()) emit_text(key, out);
    emit(inner, out);
  }
  out << (value.is_array() ? YAML::EndSeq : YAML::EndMap);
}

}  // namespace

std::string camera_definition() {
  Json spec = spec_schema();
  describe(spec["properties"]);
  Json definition = Json::parse(frame);
  definition["spec"]["versions"][0]["schema"]["openAPIV3Schema"]["properties"]["spec"] = spec;
  YAML::Emitter out;
  emit(definition, out);
  out << YAML::BeginDoc;
  emit(Json::parse(view_definition), out);
  return std::string("# Written by `ocelli crd`, from proto/. Do not edit.\n") + out.c_str() + "\n";
}

}  // namespace ocelli::fleet
