#pragma once

#include <optional>

#include "service/outputs/sinks/mqtt_connection.h"

namespace ocelli {

// The status topic that has no service's name in it, which is all that a broker with one service needs. A
// connection has one last will, so this takes a second. Its failures hold up no event. For one thread.
class MqttSharedStatus {
 public:
  explicit MqttSharedStatus(MqttOptions options);

  std::string topic() const;
  // While the service's own connection stands. Returns any problem.
  std::string tend(const std::stop_token& stop);
  // When that has failed.
  void drop();

 private:
  MqttOptions options_;
  std::optional<MqttConnection> connection_;
  std::string problem_;
  Instant attempted_;
  Instant due_;
  Seconds wait_{0};
};

}  // namespace ocelli
