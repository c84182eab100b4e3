#include "service/outputs/sinks/mqtt_options.h"

#include <fmt/core.h>
#include <glib.h>

#include "pipeline/base/text_file.h"
#include "service/model/setting_path.h"
#include "service/model/text.h"
#include "service/outputs/sinks/endpoint.h"

namespace ocelli {
namespace {

constexpr std::size_t max_text_bytes = 200;
constexpr int plain_port = 1883;
constexpr int tls_port = 8883;

std::string mqtt_text(const std::string& setting, const std::string& given) {
  if (given.size() <= max_text_bytes && printable(given) == given) return given;
  throw InvalidSetting(setting,
                       fmt::format("must be at most {} bytes, without control characters", max_text_bytes));
}

std::string prefix_of(const std::string& setting, const std::string& given) {
  auto prefix = mqtt_text(setting, given);
  prefix.erase(prefix.find_last_not_of('/') + 1);
  if (prefix.empty() || prefix.starts_with('$') || prefix.find_first_of("+#") != std::string::npos) {
    throw InvalidSetting(
        setting, "must be a topic without '+' or '#' that does not start with '$', not " + quote(given));
  }
  return prefix;
}

}  // namespace

MqttOptions to_mqtt_options(const v1::Config::Mqtt& given, const DeliveryOptions& delivery) {
  const Endpoint broker = parse_endpoint(given.url(), "mqtt");
  if (broker.has_more)
    throw InvalidSetting("url", "must hold only a host and a port; a login goes in user and password_file");
  MqttOptions options{.delivery = delivery,
                      .host = broker.host,
                      .port = broker.port,
                      .tls = broker.tls,
                      .version_5 = given.protocol() != v1::Config::Mqtt::V311,
                      .user = mqtt_text("user", given.user()),
                      .password_file = given.password_file(),
                      .ca_file = pem_file("ca_file", given.ca_file(), broker),
                      .cert_file = pem_file("cert_file", given.cert_file(), broker),
                      .key_file = pem_file("key_file", given.key_file(), broker),
                      .client_id = mqtt_text("client_id", given.client_id()),
                      .topic_prefix = prefix_of("topic_prefix", given.topic_prefix())};
  if (options.port < 0) options.port = broker.tls ? tls_port : plain_port;
  if (options.client_id.empty()) options.client_id = options.topic_prefix + "-" + g_get_host_name();
  if (given.home_assistant())
    options.discovery_prefix = prefix_of("discovery_prefix", given.discovery_prefix());
  if (options.cert_file.empty() != options.key_file.empty()) {
    throw InvalidSetting(options.key_file.empty() ? "key_file" : "cert_file",
                         "is missing; cert_file and key_file go together");
  }
  if (!options.password_file.empty()) {
    if (options.user.empty()) throw InvalidSetting("password_file", "needs a user");
    as_setting("password_file", [&] { return read_password_file(options.password_file); });
  }
  return options;
}

}  // namespace ocelli
