#include "pipeline/scene/motion_detector.h"

#include <algorithm>
#include <utility>

namespace ocelli {
namespace {

// Before an event starts, a blob may vanish for this long, as a small one does now and then. Any longer, and
// a flicker at every keyframe would add up to motion.
constexpr Seconds max_dropout{0.15};

// A young model has not learned the noise yet, and an encoder's first pictures are coarse. Both leave specks.
constexpr MediaTime youth = std::chrono::seconds(2);
constexpr int young_size_factor = 10;

Box enclosing(Box a, Box b) {
  const int x = std::min(a.x, b.x);
  const int y = std::min(a.y, b.y);
  return {x, y, std::max(a.x + a.width, b.x + b.width) - x, std::max(a.y + a.height, b.y + b.height) - y};
}

// By more than the tenth by which the outline of a blob wavers.
bool reaches_beyond(Box box, Box known) {
  const Box both = enclosing(box, known);
  return 10 * both.width > 11 * known.width || 10 * both.height > 11 * known.height;
}

}  // namespace

// A car that has long been parked is no part of the motion, or every event would have a vehicle.
void MotionDetector::note(std::span<const Followed> tracks) {
  in_view_.clear();
  for (const Followed& followed : tracks) {
    if (followed.shown && !followed.parked) in_view_.push_back(followed.track);
  }
}

void MotionDetector::keep_surest() {
  ByClass<Track>& surest = episode_->surest;
  for (const Track& track : in_view_) {
    // A track counts under its latest class only.
    std::erase_if(surest, [&](const auto& kept) {
      return kept.second.id == track.id && kept.first != track.classification.kind;
    });
    Track& kept = surest.try_emplace(track.classification.kind, track).first->second;
    if (track.classification.confidence > kept.classification.confidence) kept = track;
  }
}

std::optional<Event> MotionDetector::observe(const FrameReport& frame, const MotionSettings& settings,
                                             bool after_shed, bool held) {
  const bool unwatched = after_shed && frame.offset - latest_.offset > max_dropout;
  latest_.time = frame.time;
  latest_.frame = frame.frame;
  latest_.offset = frame.offset;
  latest_.source_size = frame.shape.source;

  const auto& blobs = frame.result.blobs;
  if (blobs.empty()) {
    if (!episode_) return std::nullopt;
    // One look after a long time without any does not show that the scene was still for all of it.
    if (std::exchange(episode_->in_sight, false) && unwatched && open()) return std::nullopt;
    const Seconds patience = open() ? settings.gap : std::min(settings.gap, max_dropout);
    return frame.offset - episode_->last >= patience ? interrupt("no more motion") : std::nullopt;
  }

  Box extent = frame.shape.to_source(blobs.front().box);
  for (const Blob& blob : blobs) extent = enclosing(extent, frame.shape.to_source(blob.box));
  // A blob that is where it was may have been gone in between, as the flicker of keyframes is.
  if (episode_ && unwatched && !open() && !reaches_beyond(extent, episode_->extent)) episode_.reset();
  if (!episode_) episode_ = {.first = frame.offset, .extent = extent};
  episode_->last = frame.offset;
  episode_->in_sight = true;
  episode_->extent = enclosing(episode_->extent, extent);
  keep_surest();
  if (held || episode_->announced || episode_->last - episode_->first < settings.min_duration)
    return std::nullopt;
  const int sure_pixels = young_size_factor * min_blob_pixels(settings, frame.shape.analysis());
  if (frame.offset < young_until_ && blobs.front().pixels < sure_pixels) return std::nullopt;

  episode_->announced = true;
  Event started = event(EventType::motion_started);
  for (const Blob& blob : blobs) started.boxes.push_back(frame.shape.to_source(blob.box));
  started.tracks = in_view_;
  return started;
}

void MotionDetector::restart(MediaTime offset) {
  young_until_ = offset + youth;
}

std::optional<Event> MotionDetector::interrupt(const std::string& reason) {
  std::optional<Event> ended;
  if (open()) {
    ended = event(EventType::motion_ended);
    ended->boxes = {episode_->extent};
    for (const auto& [kind, track] : episode_->surest) ended->tracks.push_back(track);
    ended->reason = reason;
  }
  episode_.reset();
  return ended;
}

Event MotionDetector::event(EventType type) const {
  Event event = latest_;
  event.type = type;
  event.duration = episode_->last - episode_->first;
  return event;
}

}  // namespace ocelli
