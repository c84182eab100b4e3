#include "service/outputs/sinks/sinks.h"

#include <spdlog/spdlog.h>

#include "service/outputs/metrics/scrape.h"
#include "service/outputs/sinks/sink.h"

namespace ocelli {

Sinks::Sinks(std::span<const SinkOptions> options, EventLog& log, CameraReader& cameras,
             const SinkFleet& fleet) {
  if (options.empty()) spdlog::info("no receiver of events is configured");
  for (const auto& [kind, delivery, open] : options)
    sinks_.push_back(
        std::make_unique<Sink>(log, kind, delivery, open({cameras, log.store(), fleet}), fleet.amend));
}

Sinks::~Sinks() {
  constexpr std::chrono::seconds parting_time(2);
  const auto deadline = std::chrono::steady_clock::now() + parting_time;
  for (const auto& sink : sinks_) sink->finish();
  for (const auto& sink : sinks_) sink->wait_until_finished(deadline);
}

std::int64_t Sinks::undelivered() const {
  std::int64_t count = 0;
  for (const auto& sink : sinks_) count += sink->status().undelivered_events();
  return count;
}

void Sinks::describe(v1::System& system) const {
  for (const auto& sink : sinks_) *system.add_sinks() = sink->status();
}

void Sinks::add_metrics(Scrape& scrape) const {
  scrape.always_describe("ocelli_sink_");
  for (const auto& sink : sinks_) {
    const auto status = sink->status();
    scrape.add("ocelli_sink_up", {status.id()}, status.problem().empty());
    scrape.add("ocelli_sink_undelivered_events", {status.id()}, status.undelivered_events());
    scrape.add("ocelli_sink_delivered_events_total", {status.id()}, status.delivered_events());
    scrape.add("ocelli_sink_missed_events_total", {status.id()}, status.missed_events());
    scrape.add("ocelli_sink_refused_events_total", {status.id()}, status.refused_events());
    scrape.add("ocelli_sink_set_aside_events", {status.id()}, status.set_aside_events());
  }
}

}  // namespace ocelli
