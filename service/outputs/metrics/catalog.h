#pragma once

#include <string_view>
#include <vector>

namespace ocelli {

enum class MetricType { gauge, counter, histogram };

struct MetricInfo {
  std::string_view section;  // of the reference page
  std::string_view name;
  MetricType type;
  std::vector<std::string_view> labels;
  std::string_view help;
};

// Every metric of a service and of a fleet's controller. The reference page is made from it.
const std::vector<MetricInfo>& metric_catalog();

}  // namespace ocelli
