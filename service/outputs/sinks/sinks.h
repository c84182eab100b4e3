#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "ocelli/v1/system.pb.h"
#include "service/outputs/sinks/sink_options.h"

namespace ocelli {

class EventLog;
class Scrape;
class Sink;

// The sinks of one service. Any thread may call it.
class Sinks {
 public:
  Sinks(std::span<const SinkOptions> options, EventLog& log, CameraReader& cameras, const SinkFleet& fleet);
  // Gives them two seconds, together, for what is logged. The rest waits for the next start.
  ~Sinks();

  std::int64_t undelivered() const;
  void describe(v1::System& system) const;
  void add_metrics(Scrape& scrape) const;

 private:
  std::vector<std::unique_ptr<Sink>> sinks_;
};

}  // namespace ocelli
