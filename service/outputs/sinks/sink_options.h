#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "pipeline/capture/network_policy.h"
#include "vision/time.h"

namespace ocelli {

// What every sink has. Files named here and below are read again whenever they are needed.
struct DeliveryOptions {
  std::string id;
  std::vector<std::string> cameras;  // empty takes all, as with types
  std::vector<int> types;
  Seconds timeout{10};
  Seconds max_retry{30};
  std::string ca_file;  // empty trusts the system's authorities
  // For how long a notice may keep failing in a way that could be its own fault, before it is set aside.
  Seconds doubt{30};
  Seconds first_round{60};  // until what is set aside is offered again; it doubles up to an hour
};

struct WebhookOptions {
  DeliveryOptions delivery;
  std::string url;                                // any part of it may be a secret
  std::string secret_file;                        // empty signs nothing
  std::shared_ptr<const NetworkPolicy> networks;  // null allows any
};

struct MqttOptions {
  DeliveryOptions delivery;
  std::string host;
  int port = 0;
  bool tls = false;
  bool version_5 = true;
  std::string user;
  std::string password_file;
  std::string cert_file;
  std::string key_file;
  std::string client_id;
  std::string topic_prefix;
  std::string discovery_prefix;  // empty announces nothing to Home Assistant
  // In a fleet: the worker's name, and whether a camera that has left it is now another worker's to publish.
  std::string worker;
  std::function<bool(const std::string& camera)> moved;
};

struct SinkOptions {
  std::optional<MqttOptions> mqtt;
  std::vector<WebhookOptions> webhooks;
};

}  // namespace ocelli
