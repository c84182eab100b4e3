#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "ocelli/v1/event.pb.h"
#include "ocelli/v1/system.pb.h"
#include "service/outputs/sinks/sink_options.h"

namespace ocelli {

class CameraReader;
class EventLog;
class Scrape;
class Sink;

// The broker and the webhooks of one service. Any thread may call it.
class Sinks {
 public:
  // `amend` is given each event before it is sent, on any thread.
  Sinks(EventLog& log, CameraReader& cameras, const SinkOptions& options, const std::function<void(v1::Event&)>& amend);
  // Gives them two seconds, together, for what is logged. The rest waits for the next start.
  ~Sinks();

  void describe(v1::System& system) const;
  void add_metrics(Scrape& scrape) const;
  std::int64_t undelivered() const;

 private:
  std::vector<std::unique_ptr<Sink>> sinks_;
};

}  // namespace ocelli
