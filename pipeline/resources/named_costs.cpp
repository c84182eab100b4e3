#include "pipeline/resources/named_costs.h"

#include <fmt/core.h>

#include <cmath>

#include "vision/error.h"

namespace ocelli {
namespace {

// These walk a calibration for reading and for writing alike: field(name, value) gets every number.
template <typename Field>
void visit(const std::string& name, LinearCost& cost, Field& field) {
  field(name + ".fixed", cost.fixed);
  field(name + ".per_pixel", cost.per_pixel);
}

template <typename Field>
void visit(const std::string& route, CodecCosts& codecs, Field& field) {
  for (std::size_t i = 0; i < codecs.size(); ++i) {
    const std::string name = fmt::format("{}.{}", route, to_string(calibrated_codecs.at(i)));
    bool present = codecs.at(i).has_value();  // NOLINT(misc-const-correctness): reading sets it
    field(name, present);
    if (!present) continue;
    DecodingCosts& costs = codecs.at(i).emplace(codecs.at(i).value_or(DecodingCosts{}));
    visit(name + ".engine_seconds", costs.engine_seconds, field);
    visit(name + ".cpu_seconds", costs.cpu_seconds, field);
    visit(name + ".device_bytes", costs.device_bytes, field);
    visit(name + ".host_bytes", costs.host_bytes, field);
  }
}

template <typename Field>
void visit(Calibration& calibration, Field field) {
  field("gpu", calibration.gpu);
  visit("hardware", calibration.hardware, field);
  visit("software", calibration.software, field);
  AnalysisCosts& analysis = calibration.analysis;
  visit("analysis.plain", analysis.plain, field);
  visit("analysis.robust", analysis.robust, field);
  field("analysis.shrink", analysis.shrink);
  field("analysis.mog2", analysis.mog2);
  field("analysis.l2_gradient", analysis.l2_gradient);
  field("analysis.widest_morphology", analysis.widest_morphology);
  for (std::size_t i = 0; i < calibrated_filter_sides.size(); ++i) {
    const int side = calibrated_filter_sides.at(i);
    field(fmt::format("analysis.separable_filter.{}", side), analysis.separable_filter.at(i));
    field(fmt::format("analysis.general_filter.{}", side), analysis.general_filter.at(i));
    field(fmt::format("analysis.general_filter_fixed.{}", side), analysis.general_filter_fixed.at(i));
  }
  field("link.bytes_per_second", calibration.link.bytes_per_second);
  field("link.bytes_per_pixel", calibration.link.bytes_per_pixel);
  field("session_limit.sessions", calibration.session_limit.sessions);
  field("session_limit.exact", calibration.session_limit.exact);
  LiveCosts& live = calibration.live;  // NOLINT(misc-const-correctness): reading sets it
  field("live.capture.seconds_per_frame", live.capture.seconds_per_frame);
  field("live.capture.seconds_per_bit", live.capture.seconds_per_bit);
  field("live.simulator.seconds_per_frame", live.simulator.seconds_per_frame);
  field("live.simulator.seconds_per_bit", live.simulator.seconds_per_bit);
  field("live.engine_seconds", live.engine_seconds);
  field("live.bytes", live.bytes);
  field("live.descriptors", live.descriptors);
  visit("model_bytes.adaptive", calibration.model_bytes.at(0), field);
  visit("model_bytes.mog2", calibration.model_bytes.at(1), field);
  visit("model_bytes.robust", calibration.model_bytes.at(2), field);
  for (std::size_t i = 0; i < calibrated_codecs.size(); ++i) {
    field(fmt::format("hardware_side.{}", to_string(calibrated_codecs.at(i))),
          calibration.hardware_side.at(i));
  }
}

}  // namespace

NamedCosts named_costs(Calibration calibration) {
  NamedCosts costs;
  visit(calibration, [&](const std::string& name, auto value) { costs[name] = static_cast<double>(value); });
  return costs;
}

Calibration calibration_from(const NamedCosts& costs) {
  Calibration calibration;
  visit(calibration, [&]<typename T>(const std::string& name, T& value) {
    const auto found = costs.find(name);
    if (found == costs.end()) throw Error(ErrorCode::damaged, fmt::format("the cost {} is missing", name));
    const double most = std::is_integral_v<T> ? 1e9 : 1e18;
    if (std::isnan(found->second) || found->second < 0 || found->second > most) {
      throw Error(ErrorCode::damaged, fmt::format("the cost {} cannot be {}", name, found->second));
    }
    value = static_cast<T>(found->second);
  });
  return calibration;
}

}  // namespace ocelli
