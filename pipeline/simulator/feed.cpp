#include "pipeline/simulator/feed.h"

namespace ocelli {
namespace {

constexpr std::chrono::seconds longest_backlog{2};

}  // namespace

SimulatedFeed::SimulatedFeed(const Timeline& timeline, Instant origin, Instant now, FeedSink& sink,
                             Lateness& lateness)
    : timeline_(timeline),
      origin_(origin),
      sink_(sink),
      lateness_(lateness),
      slot_(timeline.slot_after(std::chrono::floor<MediaTime>(now - origin))),
      behind_(slot_ - timeline.keyframe_at_or_before(slot_)) {}

void SimulatedFeed::advance(Instant now) {
  if (timeline_.unit(slot_).keyframe) behind_ = 0;
  const AccessUnit& unit = timeline_.unit(slot_ - behind_);
  const MediaTime time = timeline_.due(slot_) + timeline_.display_delay(slot_ - behind_);
  const Instant was_due = due();
  ++slot_;

  const auto late = now - sink_.waiting_since().value_or(was_due);
  dropping_ = late > longest_backlog || (dropping_ && !unit.keyframe);
  if (dropping_) {
    lateness_.record(now, late, Lateness::Fate::dropped);
  } else {
    sink_.send(unit, time, was_due);
  }
}

}  // namespace ocelli
