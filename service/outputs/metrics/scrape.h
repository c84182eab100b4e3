#pragma once

#include <prometheus/text_serializer.h>

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "service/model/version.h"

namespace ocelli {

using Labels = std::vector<prometheus::ClientMetric::Label>;

// Gathers series into their families. A name that ends in _total is a counter, and any other a gauge.
// One thread uses it.
class Scrape {
 public:
  explicit Scrape(std::vector<prometheus::MetricFamily> families) : families_(std::move(families)) {}

  // `name` is a literal.
  template <typename Number>
  void add(std::string_view name, const char* help, Labels labels, Number value) {
    const auto [found, fresh] = index_.try_emplace(name, families_.size());
    if (fresh) {
      const auto type =
          name.ends_with("_total") ? prometheus::MetricType::Counter : prometheus::MetricType::Gauge;
      families_.push_back({std::string(name), help, type, {}});
    }
    auto& metric = families_[found->second].metric.emplace_back();
    metric.label = std::move(labels);
    metric.counter.value = metric.gauge.value = static_cast<double>(value);
  }

  std::string text() const { return prometheus::TextSerializer().Serialize(families_); }

 private:
  std::vector<prometheus::MetricFamily> families_;
  std::map<std::string_view, std::size_t> index_;
};

// What a service and a controller both report.
inline void add_process(Scrape& scrape, int subscribers) {
  scrape.add("ocelli_build_info", "1, with the version as a label.", {{"version", version()}}, 1);
  scrape.add("ocelli_subscribers", "Open streams of events, frames and capacity.", {}, subscribers);
}

}  // namespace ocelli
