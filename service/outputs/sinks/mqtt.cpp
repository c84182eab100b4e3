#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <optional>
#include <set>

#include "service/model/names.h"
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

// Publishes notices, and keeps what the broker retains equal to the cameras.
class Mqtt final : public Receiver {
 public:
  Mqtt(MqttOptions options, const ReceiverContext& context)
      : options_(std::move(options)), cameras_(context.cameras), retained_(context.store) {
    options_.fleet = context.fleet;
    // All the workers of a fleet read one configuration.
    if (const auto& worker = context.fleet.worker;
        !worker.empty() && !options_.client_id.ends_with("-" + worker))
      options_.client_id += "-" + worker;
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
                fmt::format("the broker at {}:{}: no connection within {} s", options_.host, options_.port,
                            options_.delivery.timeout.count()));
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
    std::string etag;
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
    if (!connection_->reach(stop)) return false;
    connection_->log_in(stop);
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
    if (camera.etag() == shown.etag) return add_state(camera, shown, messages);
    review_due_ = {};
  }

  void add_camera(const v1::Camera& camera, Shown& shown, std::vector<MqttMessage>& messages) const {
    add_state(camera, shown, messages);
    if (std::exchange(shown.etag, camera.etag()) == camera.etag()) return;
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

}  // namespace

OpenReceiver configure_mqtt(const v1::Config::Mqtt& given, const DeliveryOptions& delivery) {
  return [options = to_mqtt_options(given, delivery)](const ReceiverContext& context) {
    return std::make_unique<Mqtt>(options, context);
  };
}

}  // namespace ocelli
