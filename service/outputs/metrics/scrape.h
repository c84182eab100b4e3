#pragma once

#include <prometheus/metric_family.h>

#include <initializer_list>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace ocelli {

// Gathers the series of one page of metrics. Each is named in metric_catalog(), and is given the values of
// its labels in the order that it has them there. One thread uses it.
class Scrape {
 public:
  using Labels = std::initializer_list<std::string_view>;

  Scrape();

  // A gauge or a counter.
  template <typename Number>
  void add(std::string_view name, Labels labels, Number value) {
    prometheus::ClientMetric& series = add_series(name, labels);
    series.counter.value = series.gauge.value = static_cast<double>(value);
  }
  // To be filled in before the next call.
  prometheus::ClientMetric& add_series(std::string_view name, Labels labels);
  // What a service and a controller both report.
  void add_process(int subscribers);

  // The metrics whose names start so are then described even if they have no series.
  void always_describe(std::string prefix) { described_.push_back(std::move(prefix)); }

  // Drops every series but those of these cameras.
  void keep_cameras(const std::set<std::string>& ids);

  // Without the other metrics that have no series.
  std::string text() &&;

 private:
  std::vector<prometheus::MetricFamily> families_;  // one for each row of the catalog
  std::vector<std::string> described_;
};

}  // namespace ocelli
