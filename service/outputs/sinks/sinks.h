#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "ocelli/v1/event.pb.h"
#include "ocelli/v1/system.pb.h"
#include "service/outputs/sinks/sink_options.h"

namespace ocelli {

class KnownLabels;
class Scrape;
class Sink;

// The host's name, and a tag of the state folder. It outlasts a restart, and differs between two services.
std::string service_name(const EventLog& log);

// The sinks of one service. Any thread may call it.
class Sinks {
 public:
  Sinks(std::span<const SinkOptions> options, EventLog& log, ReceiverContext context);
  // Gives them two seconds, together, for what is logged. The rest waits for the next start.
  ~Sinks();

  // Until then nothing is sent, and nothing is asked of the context but its cameras.
  void start();

  // Throws `not_found`, and `failed_precondition` with the cause if the receiver does not take it.
  v1::TestReceiverResponse test(const v1::TestReceiverRequest& request,
                                const std::function<bool()>& stopping);

  std::int64_t undelivered() const;
  void describe(v1::System& system) const;
  void add_metrics(Scrape& scrape) const;

 private:
  // Makes an event of the log into the one that is sent.
  void amend(v1::Event& event, bool with_links) const;
  Sink& sink_named(const std::string& id) const;

  EventLog& log_;
  const ReceiverContext context_;
  std::unique_ptr<KnownLabels> labels_;  // only if a sink chooses by them
  std::vector<std::unique_ptr<Sink>> sinks_;
};

}  // namespace ocelli
