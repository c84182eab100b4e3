#pragma once

#include <string>

#include "ocelli/v1/config.pb.h"
#include "service/outputs/sinks/sink_options.h"

namespace ocelli {

// Its files are read again whenever they are needed.
struct MqttOptions {
  DeliveryOptions delivery;
  std::string host;
  int port = 0;
  bool tls = false;
  bool version_5 = true;
  std::string user;
  std::string password_file;
  std::string ca_file;  // empty trusts the system's authorities
  std::string cert_file;
  std::string key_file;
  std::string client_id;
  std::string topic_prefix;
  std::string discovery_prefix;  // empty announces nothing to Home Assistant
  SinkFleet fleet;
};

// Throws InvalidSetting.
MqttOptions to_mqtt_options(const v1::Config::Mqtt& given, const DeliveryOptions& delivery);

}  // namespace ocelli
