#include "service/tools/planning/ramp_chart.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <vector>

namespace ocelli {
namespace {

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

}  // namespace

const char* outcome_class(Step::Outcome outcome) {
  if (outcome == Step::REAL_TIME) return "good";
  return outcome == Step::BEHIND ? "bad" : "void";
}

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

}  // namespace ocelli
