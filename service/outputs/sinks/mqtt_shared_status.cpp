#include "service/outputs/sinks/mqtt_shared_status.h"

#include <fmt/core.h>

#include <algorithm>

namespace ocelli {
namespace {

constexpr Seconds first_wait{0.5};
constexpr Seconds longest_wait{600};
constexpr Seconds lasting{30};  // a connection that stood for so long was not the trouble

}  // namespace

MqttSharedStatus::MqttSharedStatus(MqttOptions options) : options_(std::move(options)) {
  *options_.settings.mutable_client_id() += "-status";
}

std::string MqttSharedStatus::topic() const {
  return options_.settings.topic_prefix() + "/status";
}

std::string MqttSharedStatus::tend(const std::stop_token& stop) try {
  if (connection_) {
    connection_->keep_alive();
  } else if (Instant::clock::now() >= due_) {
    attempted_ = Instant::clock::now();
    connection_.emplace(options_, MqttMessage{topic(), "offline"});
    if (!connection_->log_in(stop)) throw Error(ErrorCode::unavailable, "no connection in time");
    const auto refusals = connection_->publish(std::vector{MqttMessage{topic(), "online"}}, stop);
    problem_ = refusals.empty() ? "" : refusals.front().reason;
  }
  return problem_;
} catch (const Error& error) {
  drop();
  return problem_ = fmt::format("the second connection, for {}, fails: {}; with mqtt.name there is none",
                                topic(), error.what());
}

// A broker that allows a user one connection ends the first for this one, so the attempts must grow rare.
void MqttSharedStatus::drop() {
  if (!connection_) return;
  connection_.reset();
  const Instant now = Instant::clock::now();
  wait_ = now - attempted_ > lasting ? Seconds(0) : std::clamp(2 * wait_, first_wait, longest_wait);
  due_ = now + std::chrono::ceil<Instant::duration>(wait_);
}

}  // namespace ocelli
