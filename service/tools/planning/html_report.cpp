#include "service/tools/planning/html_report.h"

#include <fmt/core.h>
#include <glib.h>

#include <memory>

#include "service/model/text.h"
#include "service/tools/figures.h"
#include "service/tools/planning/measurement.h"
#include "service/tools/planning/ramp_chart.h"

namespace ocelli {
namespace {

using namespace cli;

constexpr std::string_view head = R"(<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<style>
:root { color-scheme: light dark; --page: #f5f6f8; --card: #fff; --ink: #17202b; --soft: #5c6878;
  --rule: #e1e5eb; --accent: #2563c9; --good: #16794c; --bad: #c4342b }
@media (prefers-color-scheme: dark) { :root { --page: #10141a; --card: #191f28; --ink: #e8ecf1;
  --soft: #97a3b3; --rule: #2b3441; --accent: #72a7ff; --good: #4cc98d; --bad: #ff7d73 } }
body { margin: 0 auto; max-width: 66rem; padding: 2.5rem 1.25rem; background: var(--page); color: var(--ink);
  font: 15px/1.5 system-ui, sans-serif }
header b { color: var(--accent); font-size: .8rem; letter-spacing: .1em; text-transform: uppercase }
h1 { margin: .2rem 0; font-size: 1.8rem; line-height: 1.2 }
h2 { margin: 0; font-size: 1rem }
p { margin: .2rem 0; color: var(--soft); overflow-wrap: anywhere }
section { margin-top: 1rem; padding: 1.1rem 1.25rem; background: var(--card); border: 1px solid var(--rule);
  border-radius: 10px; overflow-x: auto }
.row { display: grid; gap: 0 1rem; grid-template-columns: repeat(auto-fit, minmax(17rem, 1fr)) }
strong { display: block; font-size: 1.7rem; font-weight: 650 }
strong::first-letter { text-transform: uppercase }
table { width: 100%; margin-top: .5rem; border-collapse: collapse; font-variant-numeric: tabular-nums }
th { color: var(--soft); font-size: .8rem; font-weight: 500 }
th, td { padding: .4rem .6rem; border-bottom: 1px solid var(--rule); text-align: right; white-space: nowrap }
tr:last-child td { border: 0 }
tr > :last-child { text-align: left; white-space: normal; padding-left: 1.5rem }
.good { color: var(--good) } .bad { color: var(--bad) } .void { color: var(--soft) }
svg { display: block; width: 100%; margin-top: .5rem; fill: none }
svg text { fill: var(--soft); font-size: 12px }
circle { fill: currentColor; stroke: var(--card); stroke-width: 1.5 }
circle.void { fill: var(--card); stroke: var(--soft) }
.grid { stroke: var(--rule) }
.limit { stroke: var(--bad); stroke-dasharray: 5 4 }
.estimate { stroke: var(--soft); stroke-dasharray: 2 3 }
.line, .faint { stroke: var(--accent); stroke-width: 2; stroke-linejoin: round }
.faint { opacity: .35 }
footer { margin-top: 1.25rem; font-size: .85rem }
</style>
)";

std::string escaped(const std::string& text) {
  const std::unique_ptr<char, decltype(&g_free)> markup(g_markup_escape_text(printable(text).c_str(), -1),
                                                        g_free);
  return markup.get();
}

std::string card(const char* title, const std::string& figure, const std::string& detail) {
  return fmt::format("<section><h2>{}</h2><strong>{}</strong><p>{}</p></section>\n", title, escaped(figure),
                     escaped(detail));
}

std::string cards(const v1::Measurement& measurement) {
  std::string html = card("Real time", result_text(measurement), "with no headroom");
  html += card("Estimated beforehand", counted(measurement.estimated_cameras(), "camera"),
               "bound by " + measurement.estimated_bottleneck());
  for (const auto& step : measurement.steps()) {
    if (step.cameras() != measurement.cameras() || step.outcome() != v1::Measurement::Step::REAL_TIME)
      continue;
    html +=
        card("Latency at that count", duration(step.latency_p99_seconds()),
             fmt::format("99th percentile, of {} allowed", duration(measurement.latency_budget_seconds())));
  }
  return html;
}

std::string steps(const v1::Measurement& measurement) {
  std::string html =
      "<tr><th>Cameras<th>Median<th>99th percentile<th>Dropped<th>Device busy<th>Cores<th>Simulator's "
      "cores<th>Outcome\n";
  for (const auto& step : measurement.steps()) {
    html += fmt::format("<tr><td>{}<td>{}<td>{}<td>{}<td>{}<td>{}<td>{}<td><b class=\"{}\">{}</b> {}\n",
                        count(step.cameras()), duration(step.latency_p50_seconds()),
                        duration(step.latency_p99_seconds()), percent(step.dropped_ratio()),
                        percent(step.busy_ratio()), rounded(step.service_cores()),
                        rounded(step.simulator_cores()), outcome_class(step.outcome()),
                        outcome_text(step.outcome()), escaped(step.reason()));
  }
  return html;
}

std::string machine_text(const v1::MachineReport& report) {
  std::string text = report.driver_version().empty() ? "" : "driver " + report.driver_version() + ", ";
  for (const auto& each : report.limits()) {
    if (each.resource() == "decoder_sessions" && each.limit() > 0)
      text += rounded(each.limit()) + " decoders, ";
    if (each.resource() == "host_cpu") text += fmt::format("{:g} host cores, ", each.limit());
  }
  return fmt::format("{}Ocelli {}, {}", text, report.program_version(), report.time());
}

}  // namespace

std::string html_report(const v1::MachineReport& report) {
  const auto& measurement = report.measurement();
  const auto& analysis = measurement.analysis();
  std::string notes;
  for (const auto& note : measurement.notes()) notes += "<p>" + escaped(note) + "</p>\n";
  const std::string settings =
      fmt::format("max_side {}, {}", analysis.max_side(),
                  analysis.fps() > 0 ? fmt::format("{:g} frames a second analysed", analysis.fps())
                                     : "every frame analysed");
  return fmt::format(R"({0}<title>Capacity of {1}</title>
<header><b>Ocelli capacity</b><h1>{1}</h1><p>{2} from {3}; {4}</p></header>
<div class="row">{5}</div>
<div class="row">
<section><h2>Latency</h2><p>From arrival to result: the 99th percentile, and the median in a lighter line</p>{6}</section>
<section><h2>Dropped frames</h2><p>Of the frames that the settings ask for, those that were not analysed</p>{7}</section>
</div>
<section><h2>Steps</h2><p>In the order run. Each played RTSP cameras through the whole pipeline for {8:g} s.</p>
<table>{9}</table></section>
<footer>{10}<p>{11}</p></footer>
</html>
)",
                     head, escaped(report.device_display_name()), escaped(measurement.profile()),
                     escaped(measurement.source()), settings, cards(measurement), latency_chart(measurement),
                     drops_chart(measurement), measurement.window_seconds(), steps(measurement), notes,
                     escaped(machine_text(report)));
}

}  // namespace ocelli
