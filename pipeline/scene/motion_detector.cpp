#include "pipeline/scene/motion_detector.h"

#include <algorithm>

namespace ocelli {
namespace {

// Before an event starts, a blob may vanish for this long, as a small one does now and then. Any longer, and
// a flicker at every keyframe would add up to motion.
constexpr Seconds max_dropout{0.15};

Box enclosing(Box a, Box b) {
  const int x = std::min(a.x, b.x);
  const int y = std::min(a.y, b.y);
  return {x, y, std::max(a.x + a.width, b.x + b.width) - x, std::max(a.y + a.height, b.y + b.height) - y};
}

}  // namespace

std::optional<Event> MotionDetector::observe(const FrameReport& frame, const MotionSettings& settings,
                                             bool first_of_model) {
  if (first_of_model) return interrupt("the background is being learned afresh");
  latest_.time = frame.time;
  latest_.frame = frame.frame;
  latest_.offset = frame.offset;
  latest_.source_size = frame.shape.source;

  const auto& blobs = frame.result.blobs;
  if (blobs.empty()) {
    const Seconds patience = open() ? settings.gap : std::min(settings.gap, max_dropout);
    if (episode_ && frame.offset - episode_->last >= patience) return interrupt("no more motion");
    return std::nullopt;
  }

  if (!episode_) episode_ = {.first = frame.offset, .extent = frame.shape.to_source(blobs.front().box)};
  episode_->last = frame.offset;
  for (const Blob& blob : blobs)
    episode_->extent = enclosing(episode_->extent, frame.shape.to_source(blob.box));
  if (episode_->announced || episode_->last - episode_->first < settings.min_duration) return std::nullopt;

  episode_->announced = true;
  Event started = event(EventType::motion_started);
  for (const Blob& blob : blobs) started.boxes.push_back(frame.shape.to_source(blob.box));
  return started;
}

std::optional<Event> MotionDetector::interrupt(const std::string& reason) {
  std::optional<Event> ended;
  if (open()) {
    ended = event(EventType::motion_ended);
    ended->boxes = {episode_->extent};
    ended->reason = reason;
  }
  episode_.reset();
  return ended;
}

Event MotionDetector::event(EventType type) const {
  Event event = latest_;
  event.type = type;
  event.camera = camera_;
  event.duration = episode_->last - episode_->first;
  return event;
}

}  // namespace ocelli
