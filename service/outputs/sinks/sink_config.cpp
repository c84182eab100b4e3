#include "service/outputs/sinks/sink_config.h"

#include <fmt/core.h>

#include <set>

#include "ocelli/v1/event.pb.h"
#include "service/model/fields.h"
#include "service/model/names.h"
#include "service/model/setting_options.h"
#include "service/model/setting_path.h"
#include "service/model/text.h"

namespace ocelli {

// Each is in its kind's own file. It checks what is particular to that kind, and throws InvalidSetting.
OpenReceiver configure_mqtt(const v1::Config::Mqtt& given, const DeliveryOptions& delivery);
OpenReceiver configure_webhook(const v1::Config::Webhook& given, const DeliveryOptions& delivery);

namespace {

using Networks = std::shared_ptr<const NetworkPolicy>;

// A kind's message has `cameras`, `timeout_seconds` and `max_retry_seconds`, and may have `types`. One that
// is listed has an `id`; any other is named after its kind.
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
  return options;
}

struct SinkKind {
  enum class Url { plain, secret };

  template <typename Given>
  SinkKind(const std::string& kind, const std::string& config_field,
           OpenReceiver (*configure)(const Given&, const DeliveryOptions&), Url url_kind = Url::plain)
      : name(kind), field(v1::Config::descriptor()->FindFieldByName(config_field)), url(url_kind) {
    read = [=](const Message& given, const Networks& networks) {
      auto whole = defaults_of<Given>();
      whole.MergeFrom(dynamic_cast<const Given&>(given));
      const auto delivery = delivery_of(whole, kind, networks);
      return SinkOptions{kind, delivery, configure(whole, delivery)};
    };
  }

  std::string name;
  const google::protobuf::FieldDescriptor* field;
  Url url;
  std::function<SinkOptions(const Message&, const Networks&)> read;
};

std::vector<SinkKind> sink_kinds() {
  return {
      {"mqtt", "mqtt", configure_mqtt},
      // Services put their secret in any part of a webhook's URL.
      {"webhook", "webhooks", configure_webhook, SinkKind::Url::secret},
  };
}

// Calls `visit` with the path and the message of each sink of one kind.
template <typename Visit>
void for_each_sink(v1::Config& config, const SinkKind& kind, const Visit& visit) {
  const auto& fields = *config.GetReflection();
  if (!kind.field->is_repeated()) {
    if (fields.HasField(config, kind.field))
      visit(kind.field->name(), *fields.MutableMessage(&config, kind.field));
    return;
  }
  for (int i = 0; i < fields.FieldSize(config, kind.field); ++i)
    visit(fmt::format("{}[{}]", kind.field->name(), i),
          *fields.MutableRepeatedMessage(&config, kind.field, i));
}

}  // namespace

std::vector<SinkOptions> to_sink_options(v1::Config config, const Networks& networks) {
  const auto kinds = sink_kinds();
  // Also where that sink is not configured yet, since its id is a label of the metrics.
  std::set<std::string> ids;
  for (const SinkKind& kind : kinds) {
    if (!kind.field->is_repeated()) ids.insert(kind.name);
  }
  std::vector<SinkOptions> sinks;
  for (const SinkKind& kind : kinds) {
    for_each_sink(config, kind, [&](const std::string& path, const Message& given) {
      sinks.push_back(within(path, [&] { return kind.read(given, networks); }));
      const std::string& id = sinks.back().delivery.id;
      if (kind.field->is_repeated() && !ids.insert(id).second)
        throw InvalidSetting(path + ".id", quote(id) + " is taken");
    });
  }
  return sinks;
}

void hide_sink_urls(v1::Config& config) {
  for (const SinkKind& kind : sink_kinds()) {
    if (kind.url != SinkKind::Url::secret) continue;
    for_each_sink(config, kind, [](const std::string& /*path*/, Message& sink) {
      const auto* const field = sink.GetDescriptor()->FindFieldByName("url");
      const std::string url = sink.GetReflection()->GetString(sink, field);
      sink.GetReflection()->SetString(&sink, field, url.substr(0, url.find(':')) + "://***");
    });
  }
}

}  // namespace ocelli
