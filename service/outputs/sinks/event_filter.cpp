#include "service/outputs/sinks/event_filter.h"

#include <algorithm>

#include "service/model/event_kinds.h"
#include "service/model/names.h"
#include "service/model/object_classes.h"

namespace ocelli {
namespace {

constexpr std::size_t most_remembered = 100'000;

template <typename Values, typename Value>
bool lists(const Values& values, const Value& value) {
  return std::ranges::find(values, value) != values.end();
}

}  // namespace

bool has_labels(const v1::Camera& camera, const WantedLabels& wanted) {
  return std::ranges::all_of(wanted, [&](const auto& label) {
    const auto found = camera.labels().find(label.first);
    return found != camera.labels().end() && found->second == label.second;
  });
}

bool takes_camera(const DeliveryOptions& options, const v1::Camera& camera) {
  return (options.cameras.empty() || lists(options.cameras, camera_id(camera.name()))) &&
         has_labels(camera, options.labels);
}

bool takes_type(const DeliveryOptions& options, int type) {
  return options.types.empty() || lists(options.types, type);
}

bool EventFilter::takes_all() const {
  return options_.classes.empty() && options_.labels.empty();
}

bool EventFilter::fits(const v1::Event& event) const {
  const auto wanted = [&](ObjectClass kind) { return lists(options_.classes, kind); };
  return (options_.classes.empty() || std::ranges::any_of(classes_of(event), wanted)) &&
         (options_.labels.empty() || has_labels_(event.camera(), options_.labels));
}

bool EventFilter::takes(const v1::Event& event) {
  if (takes_all()) return true;
  const auto sequence = event_sequence(event.id());
  const auto key = [&](int type) {
    return Start{event.camera(), type, event.visit().zone(), event.visit().track().id()};
  };
  if (const auto start = start_of(event.type())) {
    if (const auto found = open_.find(key(*start)); found != open_.end() && found->second < sequence) {
      open_.erase(found);
      owed_ends_.insert(sequence);
      if (owed_ends_.size() > most_remembered) owed_ends_.erase(owed_ends_.begin());
    }
    return owed_ends_.contains(sequence) || fits(event);
  }
  if (!fits(event)) return false;
  if (const auto end = end_of(event.type()); end && takes_type(options_, *end)) {
    if (open_.size() >= most_remembered) open_.erase(open_.begin());
    auto& latest = open_[key(event.type())];
    latest = std::max(latest, sequence);
  }
  return true;
}

}  // namespace ocelli
