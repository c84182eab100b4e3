#include "service/outputs/sinks/mqtt_topics.h"

#include <absl/strings/ascii.h>
#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "service/model/names.h"
#include "service/model/text.h"
#include "service/model/version.h"
#include "vision/settings.h"

namespace ocelli {
namespace {

using Json = nlohmann::json;

// Home Assistant takes only letters, digits, '_' and '-' in an id. Different texts stay different, also when
// they are joined by '-'.
std::string escaped(std::string_view text) {
  std::string result;
  for (const char c : text) {
    result +=
        absl::ascii_isalnum(c) ? std::string(1, c) : fmt::format("_{:02x}", static_cast<unsigned char>(c));
  }
  return result;
}

// A camera's id holds no '/', '+' or '#'.
std::string camera_topic(const MqttOptions& options, const std::string& camera, const std::string& rest) {
  return fmt::format("{}/cameras/{}/{}", options.settings.topic_prefix(), camera, rest);
}

std::string either(const std::string& condition, const char* yes, const char* no) {
  return fmt::format("{{{{ '{}' if {} else '{}' }}}}", yes, condition, no);
}

// The entities of one camera, which all read its state topic.
class Entities {
 public:
  Entities(const MqttOptions& options, const std::string& camera)
      : options_(options), node_(escaped(options.settings.topic_prefix())), camera_(camera) {}

  void add_state() {
    add("sensor", "state",
        {{"name", "State"}, {"value_template", "{{ value_json.state }}"}, {"entity_category", "diagnostic"}},
        false);
  }

  void add_flag(const std::string& key, const std::string& name, const char* device_class,
                const std::string& condition) {
    add("binary_sensor", key,
        {{"name", name}, {"device_class", device_class}, {"value_template", either(condition, "ON", "OFF")}},
        true);
  }

  void add_count(const std::string& key, const std::string& name, const std::string& value) {
    add("sensor", key,
        {{"name", name}, {"state_class", "total_increasing"}, {"value_template", "{{ " + value + " }}"}},
        false);
  }

  std::vector<MqttMessage> take() { return std::move(messages_); }

 private:
  // What needs video is unavailable without it, so that a dead camera never reads as "clear".
  void add(const char* component, const std::string& key, Json entity, bool needs_video) {
    const auto object = escaped(camera_) + "-" + key;
    const auto state_topic = camera_topic(options_, camera_, "state");
    entity["unique_id"] = node_ + "-" + object;
    entity["state_topic"] = state_topic;
    entity["availability_mode"] = "all";
    entity["availability"].push_back({{"topic", status_message(options_, true).topic}});
    if (needs_video) {
      entity["availability"].push_back(
          {{"topic", state_topic},
           {"value_template", either("value_json.state == 'STREAMING'", "online", "offline")}});
    }
    entity["device"] = {{"identifiers", Json::array({node_ + "-" + escaped(camera_)})},
                        {"name", camera_},
                        {"manufacturer", "Ocelli"}};
    entity["origin"] = {{"name", "Ocelli"}, {"sw_version", version()}};
    messages_.push_back(
        {fmt::format("{}/{}/{}/{}/config", options_.settings.discovery_prefix(), component, node_, object),
         entity.dump()});
  }

  const MqttOptions& options_;
  std::string node_;
  std::string camera_;
  std::vector<MqttMessage> messages_;
};

}  // namespace

MqttMessage status_message(const MqttOptions& options, bool online) {
  const auto worker = options.fleet.worker.empty() ? "" : "/workers/" + options.fleet.worker;
  return {options.settings.topic_prefix() + worker + "/status", online ? "online" : "offline"};
}

MqttMessage notice_message(const MqttOptions& options, const Notice& notice) {
  return {notice.camera.empty() ? options.settings.topic_prefix() + "/missed"
                                : camera_topic(options, notice.camera, "events/" + lower_case(notice.type)),
          notice.json, false};
}

MqttMessage state_message(const MqttOptions& options, const v1::Camera& camera) {
  Json state = {{"state", v1::Camera::State_Name(camera.state())},
                {"reason", camera.state_reason()},
                {"armed", camera.armed()},
                {"motion", camera.motion()},
                {"tampering", nullptr},
                {"zones", Json::object()},
                {"lines", Json::object()}};
  if (camera.tampering() != v1::Tampering::KIND_UNSPECIFIED)
    state["tampering"] = v1::Tampering::Kind_Name(camera.tampering());
  for (const auto& zone : camera.analysis().zones()) {
    const auto found = camera.occupancy().find(zone.id());
    state["zones"][zone.id()] = found == camera.occupancy().end() ? 0 : found->second;
  }
  for (const auto& line : camera.analysis().lines()) {
    const auto found = camera.crossings().find(line.id());
    const auto& counts =
        found == camera.crossings().end() ? v1::Crossings::default_instance() : found->second;
    state["lines"][line.id()] = {{"forward", counts.forward()}, {"backward", counts.backward()}};
  }
  return {camera_topic(options, camera_id(camera.name()), "state"), state.dump()};
}

std::vector<MqttMessage> discovery_messages(const MqttOptions& options, const v1::Camera& camera) {
  if (!options.settings.home_assistant()) return {};
  Entities entities(options, camera_id(camera.name()));
  entities.add_state();
  entities.add_flag("motion", "Motion", "motion", "value_json.motion");
  if (const auto& tamper = camera.analysis().tamper();
      tamper.has_enabled() ? tamper.enabled() : TamperSettings().enabled) {
    entities.add_flag("tamper", "Tamper", "tamper", "value_json.tampering");
  }
  // A JSON string is also one of Jinja's.
  for (const auto& zone : camera.analysis().zones()) {
    entities.add_flag("zone-" + escaped(zone.id()), zone.id(), "occupancy",
                      fmt::format("value_json.zones[{}]", Json(zone.id()).dump()));
  }
  for (const auto& line : camera.analysis().lines()) {
    for (const char* direction : {"forward", "backward"}) {
      entities.add_count(fmt::format("line-{}-{}", escaped(line.id()), direction),
                         line.id() + " " + direction,
                         fmt::format("value_json.lines[{}].{}", Json(line.id()).dump(), direction));
    }
  }
  return entities.take();
}

}  // namespace ocelli
