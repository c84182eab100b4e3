#include "pipeline/resources/named_costs.h"

#include <fmt/core.h>

#include <cmath>

#include "vision/error.h"

namespace ocelli {
namespace {

enum class Need { required, optional };

// These walk a calibration for reading and for writing alike: field(name, value) gets every number.
// One that is given as field(name, value, Need::optional) is missing from the reports of older programs.
template <typename Field>
void visit(const std::string& name, LinearCost& cost, Field& field, Need need = Need::required) {
  field(name + ".fixed", cost.fixed, need);
  field(name + ".per_pixel", cost.per_pixel, need);
}

template <typename Field>
void visit(const std::string& name, Surcharge& extra, Field& field) {
  field(name + ".per_bit", extra.per_bit, Need::optional);
  field(name + ".reordered", extra.reordered, Need::optional);
  field(name + ".deep", extra.deep, Need::optional);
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
    visit(name + ".engine_seconds", costs.engine_extra, field);
    visit(name + ".cpu_seconds", costs.cpu_extra, field);
    visit(name + ".sample_bits", costs.sample_bits, field, Need::optional);
    field(name + ".sample_references", costs.sample_references, Need::optional);
    field(name + ".descriptors", costs.descriptors, Need::optional);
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
  field("lone_decoder_seconds", calibration.lone_decoder_seconds, Need::optional);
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

// What a cost model has beside its calibration, but for its scales of each resource.
template <typename Field>
void visit_beyond_calibration(CostModel& model, Field field) {
  field("software_scale", model.software_scale, Need::optional);
  field("evidence.events_per_hour", model.evidence.events_per_hour, Need::optional);
  field("evidence.decoders_share", model.evidence.decoders_share, Need::optional);
  field("software_margin", model.software_margin, Need::optional);
  for (std::size_t i = 0; i < calibrated_codecs.size(); ++i) {
    const std::string name = fmt::format("sharing.{}", to_string(calibrated_codecs.at(i)));
    field(name + ".plain", model.sharing.at(i).plain, Need::optional);
    field(name + ".others", model.sharing.at(i).others, Need::optional);
  }
}

// These are written only with a model.
template <typename Field>
void visit_looks(CostModel& model, Field field) {
  field("looks.per_second", model.looks.per_second);
  field("looks.busy_seconds", model.looks.busy_seconds);
  field("looks.host_seconds", model.looks.host_seconds);
  field("looks.scale", model.look_scale);
  field("looks.busy_share", model.busy_share);
}

auto writer(NamedCosts& costs) {
  return [&costs](const std::string& name, auto value, Need = Need::required) {
    costs[name] = static_cast<double>(value);
  };
}

auto reader(const NamedCosts& costs) {
  return [&costs]<typename T>(const std::string& name, T& value, Need need = Need::required) {
    const auto found = costs.find(name);
    if (found == costs.end() && need == Need::optional) return;
    if (found == costs.end()) throw Error(ErrorCode::damaged, fmt::format("the cost {} is missing", name));
    const double most = std::is_integral_v<T> ? 1e9 : 1e18;
    if (std::isnan(found->second) || found->second < 0 || found->second > most) {
      throw Error(ErrorCode::damaged, fmt::format("the cost {} cannot be {}", name, found->second));
    }
    value = static_cast<T>(found->second);
  };
}

}  // namespace

NamedCosts named_costs(Calibration calibration) {
  NamedCosts costs;
  visit(calibration, writer(costs));
  return costs;
}

Calibration calibration_from(const NamedCosts& costs) {
  Calibration calibration;
  visit(calibration, reader(costs));
  return calibration;
}

NamedCosts named_model(CostModel model) {
  NamedCosts costs = named_costs(model.calibration);
  visit_beyond_calibration(model, writer(costs));
  if (model.looks.per_second > 0) visit_looks(model, writer(costs));
  return costs;
}

CostModel model_from(const NamedCosts& costs) {
  const Calibration calibration = calibration_from(costs);
  // A program that names neither of these shared only H.264. It calibrated one software decoder on each core,
  // and beside a GPU live ones cost this much more.
  constexpr double lone_to_live = 1.4;
  CostModel model{.calibration = calibration,
                  .caps = stored_caps(calibration),
                  .software_scale = calibration.gpu ? lone_to_live : 1};
  model.sharing.at(cost_index(Codec::h264)) = {true, true};
  visit_beyond_calibration(model, reader(costs));
  if (costs.contains("looks.per_second")) visit_looks(model, reader(costs));
  return model;
}

}  // namespace ocelli
