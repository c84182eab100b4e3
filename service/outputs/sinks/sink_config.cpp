#include "service/outputs/sinks/sink_config.h"

#include <fmt/core.h>

#include <set>

#include "ocelli/v1/event.pb.h"
#include "service/model/fields.h"
#include "service/model/names.h"
#include "service/model/object_classes.h"
#include "service/model/setting_options.h"
#include "service/model/setting_path.h"
#include "service/model/text.h"
#include "service/outputs/sinks/filter_config.h"
#include "service/outputs/sinks/ntfy.h"

namespace ocelli {

// Each is in its kind's own file. It checks what is particular to that kind, and throws InvalidSetting.
OpenReceiver configure_mqtt(const v1::Config::Mqtt& given, const DeliveryOptions& delivery);
OpenReceiver configure_webhook(const v1::Config::Webhook& given, const DeliveryOptions& delivery);

namespace {

using Networks = std::shared_ptr<const NetworkPolicy>;

template <typename Given>
std::vector<int> usual_types(const Given& given) {
  if constexpr (requires { given.format(); }) {
    if (given.format() == v1::Config::Webhook::NTFY) return ntfy_types();
  }
  return {};
}

// A kind's message has `cameras`, `timeout_seconds` and `max_retry_seconds`, and may have `types`, `links`,
// and together `zones`, `lines`, `classes` and `labels`. One that is listed has an `id`; any other is named
// after its kind.
template <typename Given>
DeliveryOptions delivery_of(const Given& given, const std::string& kind, const Networks& networks) {
  DeliveryOptions options{.id = kind,
                          .timeout = Seconds(given.timeout_seconds()),
                          .max_retry = Seconds(given.max_retry_seconds()),
                          .networks = networks};
  if constexpr (requires { given.id(); }) {
    check_id(given.id());
    options.id = given.id();
  }
  for (const auto& camera : given.cameras())
    options.cameras.push_back(as_setting("cameras", [&] { return camera_id_of_either(camera); }));
  if constexpr (requires { given.types(); }) {
    std::set<int> types;
    for (const auto& type : given.types())
      types.insert(
          as_setting("types", [&] { return parse_enum(*v1::Event::Type_descriptor(), type, "each"); }));
    options.types.assign(types.begin(), types.end());
  }
  if constexpr (requires { given.zones(); }) {
    options.zones = {given.zones().begin(), given.zones().end()};
    options.lines = {given.lines().begin(), given.lines().end()};
    options.classes = to_classes(given.classes());
    options.labels = {given.labels().begin(), given.labels().end()};
  }
  if constexpr (requires { given.links(); }) options.links = given.links();
  settle_filters(options, usual_types(given));
  return options;
}

template <typename Given>
SinkOptions sink_of(const Given& given, const std::string& kind,
                    OpenReceiver (*configure)(const Given&, const DeliveryOptions&),
                    const Networks& networks) {
  auto whole = defaults_of<Given>();
  whole.MergeFrom(given);
  const auto delivery = delivery_of(whole, kind, networks);
  return {kind, delivery, configure(whole, delivery)};
}

}  // namespace

std::vector<SinkOptions> to_sink_options(const v1::Config& config, const Networks& networks) {
  std::vector<SinkOptions> sinks;
  // That of a single sink is taken also where it is not configured yet, since ids are labels of the metrics.
  std::set<std::string> ids = {"mqtt"};
  const auto add = [&](const std::string& path, const auto& given, const char* kind, auto configure) {
    sinks.push_back(within(path, [&] { return sink_of(given, kind, configure, networks); }));
    if constexpr (requires { given.id(); }) {
      if (!ids.insert(given.id()).second) throw InvalidSetting(path + ".id", quote(given.id()) + " is taken");
    }
  };
  if (config.has_mqtt()) add("mqtt", config.mqtt(), "mqtt", configure_mqtt);
  for (int i = 0; i < config.webhooks_size(); ++i)
    add(fmt::format("webhooks[{}]", i), config.webhooks(i), "webhook", configure_webhook);
  return sinks;
}

// Services put their secret in any part of a webhook's URL.
void hide_sink_urls(v1::Config& config) {
  for (auto& webhook : *config.mutable_webhooks())
    webhook.set_url(webhook.url().substr(0, webhook.url().find(':')) + "://***");
}

}  // namespace ocelli
