#pragma once

#include <memory>
#include <span>
#include <stop_token>
#include <string>

#include "ocelli/v1/config.pb.h"
#include "service/outputs/sinks/endpoint.h"
#include "service/outputs/sinks/receiver.h"
#include "service/outputs/sinks/sink_options.h"

namespace ocelli {

struct MqttOptions {
  v1::Config::Mqtt settings;  // with every default; its files are read again whenever they are needed
  Endpoint broker;
  DeliveryOptions delivery;
  SinkFleet fleet;
  std::string status_topic;
};

struct MqttMessage {
  std::string topic;
  std::string payload;  // empty clears what is retained
  bool retained = true;
};

// One session with a broker, at QoS 1, for one thread. However it ends, the broker publishes its will.
// Failures are Errors, and so is being asked to stop.
class MqttConnection {
 public:
  // Of a message that is received, only one byte more is kept, which shows that it was too long.
  static constexpr std::size_t max_incoming_bytes = 1024;

  // Starts to connect.
  MqttConnection(const MqttOptions& options, const MqttMessage& will);

  // Logs in, once the broker is reached, which comes before the calls below. False if that took too long: the
  // attempt then goes on, and this may be called again.
  bool log_in(const std::stop_token& stop);
  // Returns when the broker has acknowledged or refused each.
  std::vector<RefusedNotice> publish(std::span<const MqttMessage> messages, const std::stop_token& stop);
  // Returns why the broker refuses that, or nothing.
  std::string subscribe(const std::string& filter, const std::stop_token& stop);
  // Answers and sends pings, and reads what has come, without waiting.
  void keep_alive();
  // The messages that have come since the last call.
  std::vector<MqttMessage> take_received();

 private:
  struct Client;

  bool exchange(std::chrono::milliseconds limit);
  void await_acknowledgements(const std::stop_token& stop);

  Seconds timeout_;
  std::shared_ptr<Client> client_;  // shared with the thread that connects, which cannot be interrupted
};

}  // namespace ocelli
