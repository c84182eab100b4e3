#pragma once

#include <map>
#include <set>
#include <tuple>

#include "ocelli/v1/event.pb.h"
#include "service/outputs/sinks/sink_options.h"

namespace ocelli {

// By its id and its labels.
bool takes_camera(const DeliveryOptions& options, const v1::Camera& camera);
bool has_labels(const v1::Camera& camera, const WantedLabels& wanted);
bool takes_type(const DeliveryOptions& options, int type);

// Chooses a receiver's events by class and label, after the log has by camera, type, zone and line. A track's
// class and a camera's labels may change between a start and its end, so it remembers the starts that it has
// taken, and takes their ends. For one thread.
class EventFilter {
 public:
  using HasLabels = std::function<bool(const std::string& camera, const WantedLabels& wanted)>;

  // `options` must outlive it.
  EventFilter(const DeliveryOptions& options, HasLabels has_labels)
      : options_(options), has_labels_(std::move(has_labels)) {}

  bool takes_all() const;
  // Of an event from the log. It may be asked about one again.
  bool takes(const v1::Event& event);

 private:
  using Start = std::tuple<std::string, int, std::string, std::int64_t>;  // camera, type, zone and track

  bool fits(const v1::Event& event) const;

  const DeliveryOptions& options_;
  HasLabels has_labels_;
  std::map<Start, std::int64_t> open_;  // with their sequence numbers
  std::set<std::int64_t> owed_ends_;    // the latest, since an end may have to be sent again
};

}  // namespace ocelli
