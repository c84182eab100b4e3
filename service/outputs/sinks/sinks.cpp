#include "service/outputs/sinks/sinks.h"

#include <absl/strings/escaping.h>
#include <glib.h>
#include <spdlog/spdlog.h>

#include <algorithm>

#include "service/model/address.h"
#include "service/model/hmac.h"
#include "service/model/text.h"
#include "service/outputs/links/link_signer.h"
#include "service/outputs/metrics/scrape.h"
#include "service/outputs/sinks/known_labels.h"
#include "service/outputs/sinks/receiver_trial.h"
#include "service/outputs/sinks/sink.h"

namespace ocelli {

// The path tells a state folder from a copy of it.
std::string service_name(const EventLog& log) {
  constexpr std::size_t tag_bytes = 4;
  std::string name = g_get_host_name();
  std::erase_if(name, [](char c) { return !g_ascii_isalnum(c) && c != '-' && c != '.'; });
  std::error_code unknown;
  const auto tag = hmac_sha256(log.runs().token(0), weakly_canonical(log.store().path(), unknown).string());
  return name + "-" + absl::BytesToHexString(tag.substr(0, tag_bytes));
}

Sinks::Sinks(std::span<const SinkOptions> options, EventLog& log, ReceiverContext context)
    : log_(log), context_(std::move(context)) {
  if (options.empty()) spdlog::info("no receiver of events is configured");
  if (std::ranges::any_of(options, [](const SinkOptions& each) { return !each.delivery.labels.empty(); }))
    labels_ =
        std::make_unique<KnownLabels>(context_.cameras, log.store().path().parent_path() / "camera.labels");
  for (const auto& [kind, delivery, open] : options) {
    sinks_.push_back(std::make_unique<Sink>(
        log, kind, delivery, open(context_),
        [this, links = delivery.links](v1::Event& event) { amend(event, links); },
        std::bind_front(&KnownLabels::has, labels_.get())));
  }
}

void Sinks::start() {
  const auto url = context_.links.url();
  if (url && std::ranges::any_of(sinks_, [](const auto& sink) { return sink->options().links; }))
    spdlog::info("links to evidence start with {}", url->text);
  for (const auto& sink : sinks_) sink->start();
}

void Sinks::amend(v1::Event& event, bool with_links) const {
  const std::string own_id = dated_id(event);
  if (context_.fleet.amend) context_.fleet.amend(event);
  if (!with_links) return;
  std::vector<v1::Evidence::Kind> kinds;
  for (const v1::EvidenceStatus& status : event.evidence_status()) kinds.push_back(status.kind());
  context_.links.add_links(event, context_.links_lead_to_fleet ? event.id() : own_id, kinds,
                           UtcTime::clock::now());
}

Sink& Sinks::sink_named(const std::string& id) const {
  std::vector<std::string> ids;
  for (const auto& sink : sinks_) {
    if (sink->options().id == id) return *sink;
    ids.push_back(sink->options().id);
  }
  throw Error(ErrorCode::not_found, fmt::format("there is no receiver {}; the configuration has {}",
                                                quote(id), ids.empty() ? "none" : join(ids, ", ")));
}

v1::TestReceiverResponse Sinks::test(const v1::TestReceiverRequest& request,
                                     const std::function<bool()>& stopping) {
  Sink& sink = sink_named(request.receiver());
  const DeliveryOptions& options = sink.options();
  const auto cameras = trial_cameras(request.camera(), options, context_.cameras);
  auto pictured = options.links ? latest_pictured(cameras, log_, context_.evidence) : std::nullopt;
  if (pictured) amend(*pictured, true);
  const Notice notice = trial_notice(options.id, pictured.value_or(v1::Event()), UtcTime::clock::now());

  v1::TestReceiverResponse response;
  response.set_seconds(sink.test(notice, stopping).count());
  response.set_picture_url(notice.event.picture_url());
  if (const auto url = context_.links.url(); options.links && url && Address{url->host}.loopback())
    response.add_warnings("links start with " + url->text +
                          ", which only this machine can open; set public_url");
  if (options.links && !notice.event.has_picture_url()) {
    response.add_warnings(pictured ? "no link can be signed; the service's log says why"
                                   : "the test has no link, as no recent event has a picture");
  }
  const bool complete = request.camera().empty() && context_.fleet.worker.empty();
  for (const auto& warning : trial_warnings(options, cameras, complete)) response.add_warnings(warning);
  return response;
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
