#include "service/outputs/sinks/mqtt_commands.h"

#include <absl/strings/ascii.h>
#include <absl/strings/escaping.h>
#include <absl/strings/str_split.h>
#include <absl/time/time.h>
#include <fmt/core.h>
#include <glib.h>
#include <google/protobuf/util/time_util.h>

#include <nlohmann/json.hpp>

#include "service/model/audit.h"
#include "service/model/convert.h"
#include "service/model/error_status.h"
#include "service/model/names.h"
#include "service/model/text.h"
#include "service/outputs/camera_reader.h"
#include "service/outputs/sinks/event_filter.h"

namespace ocelli {
namespace {

using Json = nlohmann::json;

constexpr std::string_view topic_end = "/arming/set";
constexpr std::size_t most_waiting = 1024;
constexpr std::size_t cameras_per_call = 1000;
constexpr std::chrono::seconds settling_time(2);
constexpr std::chrono::hours longest_command(24 * 3650);

[[noreturn]] void refuse(const std::string& problem) {
  throw Error(ErrorCode::invalid_argument, problem);
}

// A topic cannot hold every character that a label can.
std::string unescaped(const std::string& text) {
  const std::unique_ptr<char, decltype(&g_free)> plain(g_uri_unescape_string(text.c_str(), nullptr), &g_free);
  if (!plain || printable(plain.get()) != plain.get())
    refuse("the label has a wrong % escape; write % as %25");
  return plain.get();
}

void read_target(std::string_view prefix, std::string_view topic, v1::ArmCamerasRequest& request) {
  std::vector<std::string> parts;
  if (topic.starts_with(prefix) && topic.substr(prefix.size()).ends_with(topic_end))
    parts = absl::StrSplit(
        std::string(topic.substr(prefix.size(), topic.size() - prefix.size() - topic_end.size())), '/');
  if (parts.size() != 3 || !parts[0].empty()) refuse("the topic is no command's");
  if (parts[1] == "cameras") return request.add_cameras(camera_id_of_either(parts[2]));
  const auto equals = parts[2].find('=');
  if (parts[1] != "labels" || equals == 0 || equals == std::string::npos)
    refuse("a label in a topic is written KEY=VALUE");
  (*request.mutable_labels())[unescaped(parts[2].substr(0, equals))] = unescaped(parts[2].substr(equals + 1));
}

v1::Arming::Mode mode_of(const std::string& given) {
  const std::string word = lower_case(given);
  if (word == "arm" || word == "armed" || word == "on") return v1::Arming::ARMED;
  if (word == "disarm" || word == "disarmed" || word == "off") return v1::Arming::DISARMED;
  if (word == "schedule" || word == "scheduled") return v1::Arming::SCHEDULED;
  refuse("the mode must be arm, disarm or schedule, not " + quote(given));
}

UtcTime end_of_command(const std::string& key, const Json& value, UtcTime now) {
  absl::Duration left;
  if (absl::Time time; key == "until") {
    if (!value.is_string() || !absl::ParseTime(absl::RFC3339_full, value.get<std::string>(), &time, nullptr))
      refuse("until must be a time such as 2026-03-01T08:30:00+01:00");
    left = time - absl::FromChrono(now);
  } else {
    if (!value.is_number()) refuse("for_seconds must be a number");
    left = absl::Seconds(value.get<double>());
  }
  if (left <= absl::ZeroDuration() || left > absl::FromChrono(longest_command))
    refuse(key + " must lie ahead, by at most ten years");
  return now + absl::ToChronoNanoseconds(left);
}

v1::Arming read_arming(std::string payload, UtcTime now) {
  if (payload.size() > MqttConnection::max_incoming_bytes)
    refuse(fmt::format("a command may have at most {} bytes", MqttConnection::max_incoming_bytes));
  absl::StripAsciiWhitespace(&payload);
  const Json given =
      payload.starts_with('{') ? Json::parse(payload, nullptr, false) : Json{{"mode", payload}};
  if (!given.is_object()) refuse("the command is not valid JSON");
  if (!given.contains("mode") || !given["mode"].is_string()) refuse("the command needs a mode, as text");
  v1::Arming arming;
  arming.set_mode(mode_of(given["mode"].get<std::string>()));
  for (const auto& item : given.items()) {
    if (item.key() == "mode") continue;
    if (item.key() != "until" && item.key() != "for_seconds")
      refuse("a command takes mode, and until or for_seconds, but not " + quote(item.key()));
    if (arming.has_until()) refuse("until and for_seconds cannot be given together");
    if (arming.mode() == v1::Arming::SCHEDULED) refuse("a return to the schedule has no end");
    *arming.mutable_until() = to_message(end_of_command(item.key(), item.value(), now));
  }
  return arming;
}

std::string word(const char* key, const std::string& text) {
  return fmt::format(" {}=\"{}\"", key, absl::CEscape(text.substr(0, 512)));
}

}  // namespace

std::vector<std::string> command_filters(const std::string& prefix) {
  return {command_topic(prefix, "+"), fmt::format("{}/labels/+{}", prefix, topic_end)};
}

std::string command_topic(const std::string& prefix, const std::string& camera) {
  return fmt::format("{}/cameras/{}{}", prefix, camera, topic_end);
}

v1::ArmCamerasRequest read_command(const std::string& prefix, const MqttMessage& message, UtcTime now) {
  v1::ArmCamerasRequest request;
  read_target(prefix, message.topic, request);
  *request.mutable_arming() = read_arming(message.payload, now);
  return request;
}

MqttCommands::MqttCommands(const MqttOptions& options, ReceiverContext context)
    : options_(options),
      context_(std::move(context)),
      obeying_("a broker's command failed", std::chrono::hours(1),
               [this](const std::stop_token& stop) { obey_waiting(stop); }) {}

void MqttCommands::take(const std::vector<MqttMessage>& messages) {
  for (const MqttMessage& message : messages) {
    if (message.payload.empty()) continue;  // it only clears what was retained
    std::unique_lock lock(mutex_);
    const bool room = waiting_.size() < most_waiting;
    if (room) waiting_.push_back(message);
    lock.unlock();
    room ? obeying_.wake() : record(message, "RESOURCE_EXHAUSTED", word("reason", "too many commands wait"));
  }
}

bool MqttCommands::recently_obeyed() const {
  return Instant::clock::now() < obeyed_.load() + settling_time;
}

void MqttCommands::obey_waiting(const std::stop_token& stop) {
  while (!stop.stop_requested()) {
    std::unique_lock lock(mutex_);
    if (waiting_.empty()) return;
    const MqttMessage message = std::move(waiting_.front());
    waiting_.pop_front();
    lock.unlock();
    obey(message);
  }
}

std::vector<std::string> MqttCommands::cameras_of(const v1::ArmCamerasRequest& command) const {
  const WantedLabels labels(command.labels().begin(), command.labels().end());
  std::vector<std::string> ids;
  for (const v1::Camera& camera : labels.empty() ? std::vector{context_.cameras.camera(command.cameras(0))}
                                                 : context_.cameras.all_cameras()) {
    if (takes_camera(options_.delivery, camera) && has_labels(camera, labels))
      ids.push_back(camera_id(camera.name()));
  }
  if (ids.empty()) throw Error(ErrorCode::not_found, "the receiver takes no such camera");
  return ids;
}

void MqttCommands::obey(const MqttMessage& message) {
  std::string details;
  try {
    // It would be obeyed again at every connection, long after it was meant.
    if (message.retained) refuse("a retained command is ignored");
    const auto command = read_command(options_.settings.topic_prefix(), message, UtcTime::clock::now());
    const v1::Arming& arming = command.arming();
    details = word("mode", v1::Arming::Mode_Name(arming.mode()));
    if (arming.has_until())
      details += word("until", google::protobuf::util::TimeUtil::ToString(arming.until()));
    const auto ids = cameras_of(command);
    details += word("cameras", join(ids, ","));
    for (std::size_t first = 0; first < ids.size(); first += cameras_per_call) {
      v1::ArmCamerasRequest request;
      *request.mutable_arming() = arming;
      for (const auto& id : std::span(ids).subspan(first, std::min(cameras_per_call, ids.size() - first)))
        request.add_cameras(id);
      context_.arm(request);
      obeyed_ = Instant::clock::now();
    }
    record(message, "OK", details);
  } catch (const Error& error) {
    // Every worker of a fleet hears every command.
    if (error.code() == ErrorCode::not_found && !options_.fleet.worker.empty()) return;
    record(message, canonical_code(error).name, details + word("reason", error.what()));
  }
}

void MqttCommands::record(const MqttMessage& message, std::string_view outcome,
                          const std::string& details) const {
  audit(fmt::format("call=ArmCameras user=\"mqtt\"{} outcome={}{}{}",
                    word("peer", fmt::format("mqtt {}:{}", options_.broker.host, options_.broker.port)),
                    outcome, word("topic", message.topic), details));
}

}  // namespace ocelli
