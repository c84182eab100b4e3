#include <fmt/core.h>
#include <glib.h>

#include <algorithm>
#include <map>
#include <optional>
#include <set>

#include "pipeline/base/text_file.h"
#include "service/model/names.h"
#include "service/model/setting_path.h"
#include "service/model/text.h"
#include "service/outputs/camera_reader.h"
#include "service/outputs/sinks/mqtt_topics.h"
#include "service/store/retained_topics.h"

namespace ocelli {
namespace {

// For changes that come without an event. A camera's event brings its state up to date at once.
constexpr std::chrono::seconds review_interval(2);
// In a fleet, a worker that was suspended or cut off may overwrite the topics of a camera that has left it.
constexpr std::chrono::seconds repeat_interval(60);
constexpr int events_at_once = 64;
constexpr std::size_t max_text_bytes = 200;
constexpr int plain_port = 1883;
constexpr int tls_port = 8883;

// Publishes notices, and keeps what the broker retains equal to the cameras.
class Mqtt final : public Receiver {
 public:
  Mqtt(MqttOptions options, const ReceiverContext& context)
      : options_(std::move(options)), cameras_(context.cameras), retained_(context.store) {
    // All the workers of a fleet read one configuration.
    std::string& client_id = *options_.settings.mutable_client_id();
    if (const auto& worker = options_.fleet.worker; !worker.empty() && !client_id.ends_with("-" + worker))
      client_id += "-" + worker;
  }

  int window() const override { return events_at_once; }

  std::string tend(const std::stop_token& stop) override {
    bool reached = true;
    or_disconnect([&] {
      if (!online_ && !(reached = connect(stop))) return;
      connection_->keep_alive();
      if (std::chrono::steady_clock::now() >= review_due_) review(stop);
      // After the first review, so that nobody takes the states of an earlier run for current.
      if (!std::exchange(online_, true)) publish(std::vector{status_message(options_, true)}, stop);
    });
    if (reached) return refused_.empty() ? "" : refused_.begin()->second;
    throw Error(ErrorCode::unavailable,
                fmt::format("the broker at {}:{}: no connection within {} s", options_.broker.host,
                            options_.broker.port, options_.delivery.timeout.count()));
  }

  std::vector<RefusedNotice> deliver(std::span<const Notice> notices, const std::stop_token& stop) override
      try {
    std::vector<RefusedNotice> refusals;
    or_disconnect([&] {
      std::vector<MqttMessage> messages;
      std::set<std::string> cameras;
      for (const Notice& notice : notices) {
        messages.push_back(notice_message(options_, notice));
        if (shown_.contains(notice.camera)) cameras.insert(notice.camera);
      }
      for (const auto& id : cameras) {
        unless_gone([&] { add_news(cameras_.camera(id), shown_.at(id), messages); });
      }
      refusals = publish(messages, stop);
    });
    std::erase_if(refusals, [&](const RefusedNotice& refusal) { return refusal.index >= notices.size(); });
    return refusals;
  } catch (const Error& error) {
    // Hanging up is the only way in which a broker of MQTT 3.1.1 can refuse a message.
    throw MaybeRefused(error.what(), {});
  }

 private:
  // What this connection has published of a camera.
  struct Shown {
    std::string version;                // of its entities
    std::vector<std::string> entities;  // their topics
    MqttMessage state;
  };

  // A state or an entity that the broker refuses is a problem to show, and no reason to hold events back.
  std::vector<RefusedNotice> publish(std::span<const MqttMessage> messages, const std::stop_token& stop) {
    auto refusals = connection_->publish(messages, stop);
    for (const MqttMessage& message : messages) refused_.erase(message.topic);
    for (const auto& [index, reason] : refusals) {
      if (messages[index].retained && !messages[index].payload.empty())
        refused_[messages[index].topic] = reason;
    }
    return refusals;
  }

  template <typename Work>
  void or_disconnect(const Work& work) {
    try {
      work();
    } catch (...) {
      connection_.reset();
      online_ = false;
      throw;
    }
  }

  // The camera may have been removed, and the cameras stop before the last events are delivered.
  template <typename Ask>
  static bool unless_gone(const Ask& ask) {
    try {
      ask();
      return true;
    } catch (const Error&) {
      return false;
    }
  }

  bool connect(const std::stop_token& stop) {
    if (!connection_) connection_.emplace(options_, status_message(options_, false));
    if (!connection_->log_in(stop)) return false;
    // The broker may have lost all that it retained.
    shown_.clear();
    refused_.clear();
    review_due_ = {};
    return true;
  }

  void add_state(const v1::Camera& camera, Shown& shown, std::vector<MqttMessage>& messages) const {
    auto state = state_message(options_, camera);
    if (state.payload != shown.state.payload) messages.push_back(shown.state = std::move(state));
  }

  // New settings may take entities away, which is for a review.
  void add_news(const v1::Camera& camera, Shown& shown, std::vector<MqttMessage>& messages) {
    if (discovery_version(camera) == shown.version) return add_state(camera, shown, messages);
    review_due_ = {};
  }

  void add_camera(const v1::Camera& camera, Shown& shown, std::vector<MqttMessage>& messages) const {
    add_state(camera, shown, messages);
    const auto version = discovery_version(camera);
    if (std::exchange(shown.version, version) == version) return;
    shown.entities.clear();
    for (auto& entity : discovery_messages(options_, camera)) {
      shown.entities.push_back(entity.topic);
      messages.push_back(std::move(entity));
    }
  }

  // In a fleet, whatever else this worker once published may be another's by now.
  std::set<std::string> clearable(const std::map<std::string, Shown>& before) const {
    if (!options_.fleet.moved) return retained_.all();
    std::set<std::string> topics;
    for (const auto& [id, shown] : before) {
      if (!shown_.contains(id) && options_.fleet.moved(id)) continue;
      topics.insert(shown.state.topic);
      topics.insert(shown.entities.begin(), shown.entities.end());
    }
    return topics;
  }

  void review(const std::stop_token& stop) {
    std::vector<v1::Camera> cameras;
    if (!unless_gone([&] { cameras = cameras_.all_cameras(); })) return;
    std::vector<MqttMessage> messages;
    std::set<std::string> wanted = {status_message(options_, true).topic};
    const auto before = std::exchange(shown_, {});
    const Instant now = std::chrono::steady_clock::now();
    const bool repeat = options_.fleet.moved && now >= repeat_due_;
    if (repeat) repeat_due_ = now + repeat_interval;
    for (const auto& camera : cameras) {
      const auto id = camera_id(camera.name());
      if (const auto& only = options_.delivery.cameras; !only.empty() && std::ranges::count(only, id) == 0)
        continue;
      Shown& shown = shown_[id];
      if (const auto known = before.find(id); known != before.end() && !repeat) shown = known->second;
      add_camera(camera, shown, messages);
      wanted.insert(shown.state.topic);
      wanted.insert(shown.entities.begin(), shown.entities.end());
    }
    // An entity goes before the part of the state that it reads, and comes after it.
    std::vector<MqttMessage> clearances;
    for (const auto& topic : clearable(before)) {
      if (!wanted.contains(topic)) clearances.push_back({.topic = topic});
    }
    std::ranges::partition(clearances,
                           [](const MqttMessage& message) { return message.topic.ends_with("/config"); });
    retained_.add(wanted);
    publish(clearances, stop);
    publish(messages, stop);
    retained_.keep_only(std::move(wanted));
    review_due_ = std::chrono::steady_clock::now() + review_interval;
  }

  MqttOptions options_;
  CameraReader& cameras_;
  RetainedTopics retained_;
  std::optional<MqttConnection> connection_;
  bool online_ = false;
  std::map<std::string, Shown> shown_;
  std::map<std::string, std::string> refused_;  // why, by retained topic
  Instant review_due_;
  Instant repeat_due_;
};

void check_mqtt_text(const std::string& setting, const std::string& given) {
  if (given.size() <= max_text_bytes && printable(given) == given) return;
  throw InvalidSetting(setting,
                       fmt::format("must be at most {} bytes, without control characters", max_text_bytes));
}

std::string prefix_of(const std::string& setting, const std::string& given) {
  check_mqtt_text(setting, given);
  std::string prefix = given;
  prefix.erase(prefix.find_last_not_of('/') + 1);
  if (prefix.empty() || prefix.starts_with('$') || prefix.find_first_of("+#") != std::string::npos) {
    throw InvalidSetting(
        setting, "must be a topic without '+' or '#' that does not start with '$', not " + quote(given));
  }
  return prefix;
}

// Checks them, and fills in the defaults that depend on other settings.
v1::Config::Mqtt completed(v1::Config::Mqtt given, const Endpoint& broker) {
  check_mqtt_text("user", given.user());
  check_pem_file("ca_file", given.ca_file(), broker);
  check_pem_file("cert_file", given.cert_file(), broker);
  check_pem_file("key_file", given.key_file(), broker);
  check_mqtt_text("client_id", given.client_id());
  given.set_topic_prefix(prefix_of("topic_prefix", given.topic_prefix()));
  if (given.client_id().empty()) given.set_client_id(given.topic_prefix() + "-" + g_get_host_name());
  if (given.home_assistant())
    given.set_discovery_prefix(prefix_of("discovery_prefix", given.discovery_prefix()));
  if (given.cert_file().empty() != given.key_file().empty()) {
    throw InvalidSetting(given.key_file().empty() ? "key_file" : "cert_file",
                         "is missing; cert_file and key_file go together");
  }
  if (!given.password_file().empty()) {
    if (given.user().empty()) throw InvalidSetting("password_file", "needs a user");
    as_setting("password_file", [&] { return read_password_file(given.password_file()); });
  }
  return given;
}

}  // namespace

OpenReceiver configure_mqtt(const v1::Config::Mqtt& given, const DeliveryOptions& delivery) {
  Endpoint broker = parse_endpoint(given.url(), "mqtt");
  if (broker.has_more)
    throw InvalidSetting("url", "must hold only a host and a port; a login goes in user and password_file");
  if (broker.port < 0) broker.port = broker.tls ? tls_port : plain_port;
  return [settings = completed(given, broker), broker, delivery](const ReceiverContext& context) {
    return std::make_unique<Mqtt>(MqttOptions{settings, broker, delivery, context.fleet}, context);
  };
}

}  // namespace ocelli
