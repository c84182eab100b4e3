#include "service/tools/planning/html_report.h"

#include <fmt/core.h>
#include <glib.h>

#include <algorithm>
#include <cmath>
#include <memory>
#include <vector>

#include "service/model/text.h"
#include "service/tools/figures.h"
#include "service/tools/planning/measurement.h"

namespace ocelli {
namespace {

using namespace cli;
using Step = v1::Measurement::Step;
using Value = double (*)(const Step&);

// The plot's edges in a view of 480 by 290.
constexpr double left = 62;
constexpr double right = 462;
constexpr double top = 26;
constexpr double bottom = 244;

// From `low` to `high` in a few steps of 1, 2 or 5 times a power of ten.
struct Axis {
  Axis(double least, double most, double least_step) {
    const double rough = std::max((most - least) / 5, least_step);
    const double power = std::pow(10, std::floor(std::log10(rough)));
    for (const double factor : {10, 5, 2, 1}) {
      if (factor * power >= rough) step = factor * power;
    }
    low = std::floor(least / step) * step;
    steps = std::max(1, static_cast<int>(std::ceil((most - low) / step)));
  }
  double tick(int index) const { return low + index * step; }
  double share(double value) const { return (value - low) / (steps * step); }

  double low = 0;
  double step = 1;
  int steps = 1;
};

const char* outcome_class(Step::Outcome outcome) {
  if (outcome == Step::REAL_TIME) return "good";
  return outcome == Step::BEHIND ? "bad" : "void";
}

// A measurement's steps against their cameras, as SVG that takes its colours from the report's style sheet.
// It holds numbers and fixed words only.
class Chart {
 public:
  Chart(const v1::Measurement& measurement, Value highest, double limit)
      : steps_(sorted(measurement)), across_(across(measurement)), up_(0, 1.1 * peak(highest, limit), 0) {}

  void add_axes(const char* unit) {
    for (int i = 0; i <= up_.steps; ++i) {
      svg_ += fmt::format(
          R"(<path class="grid" d="M{} {:.1f}H{}"/><text x="{}" y="{:.1f}" text-anchor="end">{:g}{}</text>)",
          left, y(up_.tick(i)), right, left - 8, y(up_.tick(i)) + 4, up_.tick(i), unit);
    }
    for (int i = 0; i <= across_.steps; ++i)
      add_label(x(across_.tick(i)), bottom + 20, fmt::format("{:g}", across_.tick(i)));
    add_label((left + right) / 2, bottom + 40, "cameras");
  }

  void add_marks(double limit, int estimate) {
    svg_ += fmt::format(R"(<path class="limit" d="M{} {:.1f}H{}"/><text x="{}" y="{:.1f}">limit</text>)",
                        left, y(limit), right, left + 4, y(limit) - 5);
    svg_ += fmt::format(R"(<path class="estimate" d="M{:.1f} {}V{}"/>)", x(estimate), top - 6, bottom);
    add_label(std::min(x(estimate), right - 10), top - 12, "estimate");
  }

  // Invalid steps are shown, and are no part of the line.
  void add_line(Value value, const char* style) {
    svg_ += fmt::format(R"(<polyline class="{}" points=")", style);
    for (const Step& step : steps_) {
      if (step.outcome() != Step::INVALID)
        svg_ += fmt::format("{:.1f},{:.1f} ", x(step.cameras()), y(value(step)));
    }
    svg_ += R"("/>)";
  }

  void add_points(Value value, const char* unit) {
    for (const Step& step : steps_) {
      svg_ += fmt::format(
          R"(<circle class="{}" cx="{:.1f}" cy="{:.1f}" r="5"><title>{} cameras: {:.1f}{}</title></circle>)",
          outcome_class(step.outcome()), x(step.cameras()), y(value(step)), step.cameras(), value(step),
          unit);
    }
  }

  std::string svg(const char* label) const {
    return fmt::format(R"(<svg viewBox="0 0 480 290" role="img" aria-label="{}">{}</svg>)", label, svg_);
  }

 private:
  static std::vector<Step> sorted(const v1::Measurement& measurement) {
    std::vector<Step> steps(measurement.steps().begin(), measurement.steps().end());
    std::ranges::stable_sort(steps, {}, &Step::cameras);
    return steps;
  }

  static Axis across(const v1::Measurement& measurement) {
    int least = measurement.estimated_cameras();
    int most = least;
    for (const Step& step : measurement.steps()) {
      least = std::min(least, step.cameras());
      most = std::max(most, step.cameras());
    }
    return {std::max(0.0, least - 1.0), most + 1.0, 1};
  }

  double peak(Value value, double least) const {
    for (const Step& step : steps_) least = std::max(least, value(step));
    return least;
  }

  void add_label(double at_x, double at_y, const std::string& text) {
    svg_ += fmt::format(R"(<text x="{:.1f}" y="{:.1f}" text-anchor="middle">{}</text>)", at_x, at_y, text);
  }
  double x(double cameras) const { return std::lerp(left, right, across_.share(cameras)); }
  double y(double value) const { return std::lerp(bottom, top, up_.share(value)); }

  std::vector<Step> steps_;
  Axis across_;
  Axis up_;
  std::string svg_;
};

std::string latency_chart(const v1::Measurement& measurement) {
  const Value p99 = [](const Step& step) { return 1e3 * step.latency_p99_seconds(); };
  const double budget = std::max(1.0, 1e3 * measurement.latency_budget_seconds());
  Chart chart(measurement, p99, budget);
  chart.add_axes(" ms");
  chart.add_marks(budget, measurement.estimated_cameras());
  chart.add_line([](const Step& step) { return 1e3 * step.latency_p50_seconds(); }, "faint");
  chart.add_line(p99, "line");
  chart.add_points(p99, " ms");
  return chart.svg("Latency against cameras");
}

std::string drops_chart(const v1::Measurement& measurement) {
  constexpr double allowed_percent = 0.1;
  const Value dropped = [](const Step& step) { return 100 * step.dropped_ratio(); };
  Chart chart(measurement, dropped, allowed_percent);
  chart.add_axes("%");
  chart.add_marks(allowed_percent, measurement.estimated_cameras());
  chart.add_line(dropped, "line");
  chart.add_points(dropped, "%");
  return chart.svg("Dropped frames against cameras");
}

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
