#include "service/outputs/metrics/scrape.h"

#include <prometheus/text_serializer.h>

#include <algorithm>
#include <unordered_map>

#include "service/model/version.h"
#include "service/outputs/metrics/catalog.h"
#include "vision/error.h"

namespace ocelli {
namespace {

prometheus::MetricType prometheus_type(MetricType type) {
  if (type == MetricType::histogram) return prometheus::MetricType::Histogram;
  return type == MetricType::counter ? prometheus::MetricType::Counter : prometheus::MetricType::Gauge;
}

std::size_t row_of(std::string_view name, std::size_t labels) {
  static const auto rows = [] {
    std::unordered_map<std::string_view, std::size_t> by_name;
    for (std::size_t row = 0; const MetricInfo& metric : metric_catalog()) by_name[metric.name] = row++;
    return by_name;
  }();
  const auto found = rows.find(name);
  if (found != rows.end() && metric_catalog()[found->second].labels.size() == labels) return found->second;
  throw Error(ErrorCode::internal, "the catalog has no metric " + std::string(name) + " with these labels");
}

}  // namespace

Scrape::Scrape() {
  for (const MetricInfo& metric : metric_catalog())
    families_.push_back(
        {std::string(metric.name), std::string(metric.help), prometheus_type(metric.type), {}});
}

prometheus::ClientMetric& Scrape::add_series(std::string_view name, Labels labels) {
  const std::size_t row = row_of(name, labels.size());
  prometheus::ClientMetric& series = families_[row].metric.emplace_back();
  series.label.reserve(labels.size());
  for (auto label = metric_catalog()[row].labels.begin(); const std::string_view value : labels)
    series.label.push_back({std::string(*label++), std::string(value)});
  return series;
}

void Scrape::add_process(int subscribers) {
  add("ocelli_build_info", {version()}, 1);
  add("ocelli_subscribers", {}, subscribers);
}

void Scrape::keep_cameras(const std::set<std::string>& ids) {
  const auto is_own = [&](const auto& label) { return label.name == "camera" && ids.contains(label.value); };
  for (auto& family : families_)
    std::erase_if(family.metric,
                  [&](const auto& series) { return std::ranges::none_of(series.label, is_own); });
  described_.clear();
}

std::string Scrape::text() && {
  std::erase_if(families_, [&](const auto& family) {
    const auto starts_name = [&](const std::string& prefix) { return family.name.starts_with(prefix); };
    return family.metric.empty() && std::ranges::none_of(described_, starts_name);
  });
  return prometheus::TextSerializer().Serialize(families_);
}

}  // namespace ocelli
