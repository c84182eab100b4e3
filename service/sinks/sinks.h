#pragma once

#include <prometheus/metric_family.h>

#include <memory>
#include <vector>

#include "ocelli/v1/system.pb.h"
#include "service/sinks/sink_options.h"

namespace ocelli {

class Backend;
class Sink;

// The broker and the webhooks of one service. Any thread may call it.
class Sinks {
 public:
  Sinks(Backend& backend, const SinkOptions& options);
  // Gives them two seconds, together, for what is logged. The rest waits for the next start.
  ~Sinks();

  void describe(v1::System& system) const;
  // With `more` first.
  std::vector<prometheus::MetricFamily> metrics(std::vector<prometheus::MetricFamily> more) const;

 private:
  std::vector<std::unique_ptr<Sink>> sinks_;
};

}  // namespace ocelli
