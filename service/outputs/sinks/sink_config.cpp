#include "service/outputs/sinks/sink_config.h"

#include <fmt/core.h>
#include <glib.h>

#include <algorithm>
#include <set>

#include "ocelli/v1/event.pb.h"
#include "pipeline/base/text_file.h"
#include "service/model/fields.h"
#include "service/model/names.h"
#include "service/model/setting_path.h"
#include "service/model/text.h"
#include "service/outputs/sinks/webhook_signature.h"

namespace ocelli {
namespace {

constexpr int max_webhooks = 32;
constexpr int max_cameras = 10'000;
constexpr std::size_t max_text_bytes = 200;
constexpr std::size_t max_pem_bytes = 4 << 20;
constexpr const char* mqtt_id = "mqtt";

struct Url {
  std::string host;
  int port = -1;
  bool tls = false;
  bool has_more = false;  // than a host and a port
};

// `scheme` may also have an 's' after it.
Url parse_url(const std::string& text, const std::string& scheme) {
  if (text.empty()) throw InvalidSetting("url", "is missing");
  const std::unique_ptr<GUri, decltype(&g_uri_unref)> uri(
      g_uri_parse(text.c_str(), G_URI_FLAGS_ENCODED, nullptr), &g_uri_unref);
  const auto part = [&](const char* (*get)(GUri*)) {
    return std::string(uri && get(uri.get()) != nullptr ? get(uri.get()) : "");
  };
  const bool tls = part(g_uri_get_scheme) == scheme + "s";
  if ((!tls && part(g_uri_get_scheme) != scheme) || part(g_uri_get_host).empty() ||
      std::ranges::any_of(text, [](char c) { return c == ' ' || g_ascii_iscntrl(c); })) {
    throw InvalidSetting("url",
                         fmt::format("must be a well-formed {0}://HOST or {0}s://HOST address", scheme));
  }
  return {
      part(g_uri_get_host), g_uri_get_port(uri.get()), tls,
      !part(g_uri_get_userinfo).empty() || part(g_uri_get_path).size() > 1 || !part(g_uri_get_query).empty()};
}

Seconds seconds_of(const Message& given, const std::string& name, Seconds usual, double most) {
  const double value = get_number(given, name).value_or(usual.count());
  if (value < 0.1 || value > most)
    throw InvalidSetting(name, fmt::format("must be from 0.1 to {}, not {}", most, value));
  return Seconds(value);
}

std::string pem_file(const std::string& setting, const std::string& path, bool tls) {
  if (path.empty()) return path;
  if (!tls) throw InvalidSetting(setting, "is for TLS, which url does not ask for");
  if (as_setting(setting, [&] { return read_text_file(path, max_pem_bytes); }).find("-----BEGIN ") ==
      std::string::npos) {
    throw InvalidSetting(setting, path + " is not in PEM form");
  }
  return path;
}

template <typename Given>
DeliveryOptions delivery_of(const std::string& id, const Given& given, bool tls) {
  DeliveryOptions options{.id = id, .ca_file = pem_file("ca_file", given.ca_file(), tls)};
  if (given.cameras_size() > max_cameras)
    throw InvalidSetting("cameras", fmt::format("must name at most {}", max_cameras));
  for (const auto& camera : given.cameras()) {
    options.cameras.push_back(as_setting("cameras", [&] { return camera_id_of_either(camera); }));
  }
  options.timeout = seconds_of(given, "timeout_seconds", options.timeout, 300);
  options.max_retry = seconds_of(given, "max_retry_seconds", options.max_retry, 3600);
  return options;
}

WebhookOptions webhook_of(const v1::Config::Webhook& given,
                          const std::shared_ptr<const NetworkPolicy>& networks) {
  try {
    camera_name(given.id());
  } catch (const Error&) {
    throw InvalidSetting(
        "id", "must be 1 to 63 letters, digits, '-', '_' and '.', starting with a letter or digit");
  }
  const Url url = parse_url(given.url(), "http");
  if (networks && !networks->may_allow(url.host)) throw InvalidSetting("url", "is outside allowed_networks");
  WebhookOptions options{delivery_of(given.id(), given, url.tls), given.url(), given.secret_file(), networks};
  std::set<int> types;
  for (const auto& type : given.types()) {
    types.insert(
        as_setting("types", [&] { return parse_enum(*v1::Event::Type_descriptor(), type, "each"); }));
  }
  options.delivery.types.assign(types.begin(), types.end());
  if (!given.secret_file().empty())
    as_setting("secret_file", [&] { return read_webhook_key(given.secret_file()); });
  return options;
}

std::string mqtt_text(const std::string& setting, const std::string& given, const std::string& usual) {
  if (given.size() > max_text_bytes || printable(given) != given) {
    throw InvalidSetting(setting,
                         fmt::format("must be at most {} bytes, without control characters", max_text_bytes));
  }
  return given.empty() ? usual : given;
}

std::string prefix_of(const std::string& setting, const std::string& given, const std::string& usual) {
  auto prefix = mqtt_text(setting, given, usual);
  prefix.erase(prefix.find_last_not_of('/') + 1);
  if (prefix.empty() || prefix.starts_with('$') || prefix.find_first_of("+#") != std::string::npos) {
    throw InvalidSetting(
        setting, "must be a topic without '+' or '#' that does not start with '$', not " + quote(given));
  }
  return prefix;
}

MqttOptions mqtt_of(const v1::Config::Mqtt& given) {
  constexpr int plain_port = 1883;
  constexpr int tls_port = 8883;
  const Url url = parse_url(given.url(), "mqtt");
  if (url.has_more)
    throw InvalidSetting("url", "must hold only a host and a port; a login goes in user and password_file");
  MqttOptions options{.delivery = delivery_of(mqtt_id, given, url.tls),
                      .host = url.host,
                      .port = url.port,
                      .tls = url.tls,
                      .version_5 = given.protocol() != v1::Config::Mqtt::V311,
                      .user = mqtt_text("user", given.user(), ""),
                      .password_file = given.password_file(),
                      .cert_file = pem_file("cert_file", given.cert_file(), url.tls),
                      .key_file = pem_file("key_file", given.key_file(), url.tls),
                      .topic_prefix = prefix_of("topic_prefix", given.topic_prefix(), "ocelli")};
  if (options.port < 0) options.port = url.tls ? tls_port : plain_port;
  options.client_id =
      mqtt_text("client_id", given.client_id(), options.topic_prefix + "-" + g_get_host_name());
  if (given.home_assistant())
    options.discovery_prefix = prefix_of("discovery_prefix", given.discovery_prefix(), "homeassistant");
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

}  // namespace

SinkOptions to_sink_options(const v1::Config& config, const std::shared_ptr<const NetworkPolicy>& networks) {
  SinkOptions options;
  if (config.has_mqtt()) options.mqtt = within("mqtt", [&] { return mqtt_of(config.mqtt()); });
  if (config.webhooks_size() > max_webhooks)
    throw InvalidSetting("webhooks", fmt::format("must hold at most {}", max_webhooks));
  std::set<std::string> ids = {mqtt_id};
  for (const auto& given : config.webhooks()) {
    within(fmt::format("webhooks[{}]", options.webhooks.size()), [&] {
      options.webhooks.push_back(webhook_of(given, networks));
      if (!ids.insert(given.id()).second) throw InvalidSetting("id", quote(given.id()) + " is taken");
    });
  }
  return options;
}

void for_each_sink_file(v1::Config& config, const std::function<void(std::string&)>& visit) {
  for (auto& webhook : *config.mutable_webhooks()) {
    for (auto* file : {webhook.mutable_secret_file(), webhook.mutable_ca_file()}) visit(*file);
  }
  if (!config.has_mqtt()) return;
  auto& mqtt = *config.mutable_mqtt();
  for (auto* file : {mqtt.mutable_password_file(), mqtt.mutable_ca_file(), mqtt.mutable_cert_file(),
                     mqtt.mutable_key_file()})
    visit(*file);
}

void hide_webhook_urls(v1::Config& config) {
  for (auto& webhook : *config.mutable_webhooks())
    webhook.set_url(webhook.url().substr(0, webhook.url().find(':')) + "://***");
}

}  // namespace ocelli
