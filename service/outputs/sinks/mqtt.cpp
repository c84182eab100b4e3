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
#include "service/outputs/sinks/event_filter.h"
#include "service/outputs/sinks/mqtt_commands.h"
#include "service/outputs/sinks/mqtt_images.h"
#include "service/outputs/sinks/mqtt_shared_status.h"
#include "service/outputs/sinks/mqtt_topics.h"
#include "service/store/retained_topics.h"

namespace ocelli {
namespace {

// For changes that come without an event. A camera's event brings its state up to date at once.
constexpr std::chrono::seconds review_interval(2);
// After a command, since a switch springs back unless its state follows soon.
constexpr std::chrono::milliseconds eager_review_interval(250);
// In a fleet, a worker that was suspended or cut off may overwrite the topics of a camera that has left it.
constexpr std::chrono::seconds repeat_interval(60);
constexpr Instant never = Instant::min();
constexpr int events_at_once = 64;
constexpr std::size_t max_text_bytes = 200;
constexpr int plain_port = 1883;
constexpr int tls_port = 8883;

// Gives each service a status topic and a client id of its own. All the workers of a fleet read one
// configuration.
MqttOptions named(MqttOptions options, const std::string& service_name) {
  const std::string& prefix = options.settings.topic_prefix();
  const std::string& worker = options.fleet.worker;
  std::string name = options.settings.name();
  if (name.empty() && worker.empty()) name = service_name;
  options.status_topic = fmt::format("{}{}{}/status", prefix, name.empty() ? "" : "/services/" + name,
                                     worker.empty() ? "" : "/workers/" + worker);
  std::string& client_id = *options.settings.mutable_client_id();
  if (client_id.empty()) client_id = prefix + "-" + (name.empty() ? g_get_host_name() : name);
  if (!worker.empty() && !client_id.ends_with("-" + worker)) client_id += "-" + worker;
  return options;
}

// Publishes notices, and keeps what the broker retains equal to the cameras.
class Mqtt final : public Receiver {
 public:
  Mqtt(MqttOptions options, const ReceiverContext& context)
      : options_(named(std::move(options), context.service_name)),
        cameras_(context.cameras),
        retained_(context.store),
        images_(context) {
    if (options_.settings.name().empty() && options_.fleet.worker.empty()) shared_status_.emplace(options_);
    if (options_.settings.commands()) commands_.emplace(options_, context);
  }

  int window() const override { return events_at_once; }

  std::string tend(const std::stop_token& stop) override {
    bool reached = true;
    or_disconnect([&] {
      if (!online_ && !(reached = connect(stop))) return;
      connection_->keep_alive();
      if (commands_) commands_->take(connection_->take_received());
      const bool eager = commands_ && commands_->recently_obeyed();
      if (Instant::clock::now() >= reviewed_ + (eager ? eager_review_interval : review_interval))
        review(stop);
      // After the first review, so that nobody takes the states of an earlier run for current.
      if (!std::exchange(online_, true)) publish(std::vector{status_message(options_, true)}, stop);
    });
    if (reached) {
      const std::string shared_problem = shared_status_ ? shared_status_->tend(stop) : "";
      return refused_.empty() ? shared_problem : refused_.begin()->second;
    }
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
    for (std::size_t index = 0; options_.settings.images() && index < notices.size(); ++index) {
      if (std::ranges::count(refusals, index, &RefusedNotice::index) == 0) images_.expect(notices[index]);
    }
    return refusals;
  } catch (const Error& error) {
    // Hanging up is the only way in which a broker of MQTT 3.1.1 can refuse a message.
    throw MaybeRefused(error.what(), {});
  }

  // A picture that fails is not tried again, as it may be what the broker cannot take.
  bool use_idle_time(const std::stop_token& stop) override {
    auto image = online_ ? images_.take() : std::nullopt;
    if (!image) return false;
    const MqttMessage message = image_message(options_, image->camera, std::move(image->jpeg));
    retained_.add({message.topic});
    or_disconnect([&] {
      const auto refusals = connection_->publish({&message, 1}, stop);
      refused_.erase(pictures);
      if (refusals.empty()) return images_.published(*image);
      refused_[pictures] = refusals.front().reason + " (a picture; images: false sends none)";
    });
    return true;
  }

 private:
  static constexpr const char* pictures = "pictures";  // stands for all their topics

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
      if (shared_status_) shared_status_->drop();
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
    reviewed_ = never;
    if (!commands_) return true;
    for (const auto& filter : command_filters(options_.settings.topic_prefix())) {
      if (const auto refusal = connection_->subscribe(filter, stop); !refusal.empty())
        refused_[filter] = refusal;
    }
    return true;
  }

  void add_state(const v1::Camera& camera, Shown& shown, std::vector<MqttMessage>& messages) const {
    auto state = state_message(options_, camera);
    if (state.payload != shown.state.payload) messages.push_back(shown.state = std::move(state));
  }

  // New settings may take entities away, which is for a review.
  void add_news(const v1::Camera& camera, Shown& shown, std::vector<MqttMessage>& messages) {
    if (discovery_version(camera) == shown.version) return add_state(camera, shown, messages);
    reviewed_ = never;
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
    // Only the worker that holds a picture can tell whether it may stay.
    for (const auto& topic : retained_.all()) {
      if (topic.ends_with("/image")) topics.insert(topic);
    }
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
    if (shared_status_) wanted.insert(shared_status_->topic());
    const auto before = std::exchange(shown_, {});
    const Instant now = std::chrono::steady_clock::now();
    const bool repeat = options_.fleet.moved && now >= repeat_due_;
    if (repeat) repeat_due_ = now + repeat_interval;
    for (const auto& camera : cameras) {
      const auto id = camera_id(camera.name());
      if (!takes_camera(options_.delivery, camera)) continue;
      Shown& shown = shown_[id];
      if (const auto known = before.find(id); known != before.end() && !repeat) shown = known->second;
      add_camera(camera, shown, messages);
      wanted.insert(shown.state.topic);
      wanted.insert(shown.entities.begin(), shown.entities.end());
      if (!options_.settings.images()) continue;
      const auto image = images_.review(camera);
      if (image == MqttImages::Retained::good) wanted.insert(image_message(options_, id).topic);
      if (image == MqttImages::Retained::suspect) retained_.add({image_message(options_, id).topic});
    }
    images_.keep_only([&](const std::string& id) { return shown_.contains(id); });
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
    reviewed_ = Instant::clock::now();
  }

  const MqttOptions options_;
  CameraReader& cameras_;
  RetainedTopics retained_;
  MqttImages images_;
  std::optional<MqttConnection> connection_;
  std::optional<MqttSharedStatus> shared_status_;
  std::optional<MqttCommands> commands_;
  bool online_ = false;
  std::map<std::string, Shown> shown_;
  std::map<std::string, std::string> refused_;  // why, by retained topic or by filter
  Instant reviewed_ = never;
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

// Checks them, and trims the prefixes.
v1::Config::Mqtt completed(v1::Config::Mqtt given, const Endpoint& broker) {
  check_mqtt_text("user", given.user());
  check_pem_file("ca_file", given.ca_file(), broker);
  check_pem_file("cert_file", given.cert_file(), broker);
  check_pem_file("key_file", given.key_file(), broker);
  check_mqtt_text("client_id", given.client_id());
  given.set_topic_prefix(prefix_of("topic_prefix", given.topic_prefix()));
  if (!given.name().empty()) as_setting("name", [&] { check_id(given.name()); });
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
