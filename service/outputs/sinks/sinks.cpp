#include "service/outputs/sinks/sinks.h"

#include "service/model/backend.h"
#include "service/outputs/sinks/mqtt.h"
#include "service/outputs/sinks/sink.h"
#include "service/outputs/sinks/webhook.h"

namespace ocelli {
namespace {

constexpr std::chrono::seconds parting_time(2);

}  // namespace

Sinks::Sinks(Backend& backend, const SinkOptions& options, const std::function<void(v1::Event&)>& amend) {
  EventLog& log = backend.events();
  if (const auto& mqtt = options.mqtt) {
    sinks_.push_back(std::make_unique<Sink>(log, "mqtt", mqtt->delivery, open_mqtt(*mqtt, backend), amend));
  }
  for (const auto& webhook : options.webhooks) {
    sinks_.push_back(std::make_unique<Sink>(log, "webhook", webhook.delivery, open_webhook(webhook), amend));
  }
}

Sinks::~Sinks() {
  const auto deadline = std::chrono::steady_clock::now() + parting_time;
  for (const auto& sink : sinks_) sink->finish();
  for (const auto& sink : sinks_) sink->wait_until_finished(deadline);
}

void Sinks::describe(v1::System& system) const {
  for (const auto& sink : sinks_) {
    const auto status = sink->status();
    auto& message = *system.add_sinks();
    message.set_id(status.id);
    message.set_kind(status.kind);
    message.set_problem(status.problem);
    message.set_undelivered_events(status.undelivered);
    message.set_delivered_events(status.delivered);
    message.set_missed_events(status.missed);
    message.set_refused_events(status.refused);
    message.set_set_aside_events(status.set_aside);
  }
}

std::vector<prometheus::MetricFamily> Sinks::metrics(std::vector<prometheus::MetricFamily> more) const {
  std::vector<SinkStatus> statuses;
  for (const auto& sink : sinks_) statuses.push_back(sink->status());
  const auto add = [&](const char* name, prometheus::MetricType type, const char* help, const auto& read) {
    more.push_back({name, help, type, {}});
    for (const auto& status : statuses) {
      auto& metric = more.back().metric.emplace_back();
      metric.label = {{"sink", status.id}};
      metric.counter.value = metric.gauge.value = static_cast<double>(std::invoke(read, status));
    }
  };
  using enum prometheus::MetricType;
  add("ocelli_sink_up", Gauge, "0 while the latest attempt has failed.",
      [](const SinkStatus& status) { return status.problem.empty(); });
  add("ocelli_sink_undelivered_events", Gauge, "Logged events that the sink has yet to deliver.",
      &SinkStatus::undelivered);
  add("ocelli_sink_delivered_events_total", Counter, "Events that the receiver acknowledged.",
      &SinkStatus::delivered);
  add("ocelli_sink_missed_events_total", Counter, "Events that retention removed before their turn.",
      &SinkStatus::missed);
  add("ocelli_sink_refused_events_total", Counter,
      "Events that the receiver refused, and that were set aside.", &SinkStatus::refused);
  add("ocelli_sink_set_aside_events", Gauge, "Refused events that wait to be offered again.",
      &SinkStatus::set_aside);
  return more;
}

}  // namespace ocelli
