#include "pipeline/scene/search/observer.h"

#include <algorithm>

namespace ocelli::search {
namespace {

using Ticks = std::chrono::duration<std::int64_t, std::ratio<1, ticks_per_second>>;

// A track gets a step each second, and sooner once it has gone this far, so that a fast one's turns are kept.
constexpr int stride = 2 * units_per_cell;
constexpr std::int64_t memory_ticks = track_memory_seconds * ticks_per_second;

FineBox fine_box(Box box, Size picture) {
  const auto unit = [](int scaled, int side) {
    return static_cast<std::uint8_t>(std::clamp(scaled / side, 0, fine_side - 1));
  };
  return {unit(box.x * fine_side, picture.width), unit(box.y * fine_side, picture.height),
          unit((box.x + std::max(box.width, 1)) * fine_side - 1, picture.width),
          unit((box.y + std::max(box.height, 1)) * fine_side - 1, picture.height)};
}

void mark(FineBox box, Cells& cells) {
  const std::uint32_t columns =
      (~0U << box.left / units_per_cell) & (~0U >> (grid_side - 1 - box.right / units_per_cell));
  for (int row = box.top / units_per_cell; row <= box.bottom / units_per_cell; ++row) cells[row] |= columns;
}

double longest_pause(const FrameReport& frame) {
  const double fps = frame.settings ? frame.settings->fps : 0;
  return std::max<double>(Observer::longest_pause_seconds, fps > 0 ? 2 / fps : 0);
}

}  // namespace

bool Observer::observe(const FrameReport& frame) {
  std::int64_t tick = std::chrono::floor<Ticks>(frame.time.time_since_epoch()).count();
  if (tick < 0 || seconds_ > most_seconds || steps_ > most_steps) {
    tick_ = -1;
    return false;
  }
  // A clock that is being trimmed may fall back a little.
  if (tick < tick_ && tick_ - tick <= ticks_per_second) tick = tick_;
  const std::int64_t second = tick / ticks_per_second;
  if (tick_ < 0 || second != tick_ / ticks_per_second || seconds_ == 0 || frame.frame < frame_)
    begin_second(frame, tick);
  tick_ = tick;
  frame_ = frame.frame;

  if (!frame.result.blobs.empty()) {
    auto& foreground = waiting_.foreground;
    if (foreground.empty() || foreground.back().second != second) foreground.push_back({second});
    for (const Blob& blob : frame.result.blobs)
      mark(fine_box(frame.shape.to_source(blob.box), frame.shape.source), foreground.back().cells);
  }
  for (const Track& track : frame.tracks) follow(track, frame.shape.source);
  return true;
}

void Observer::begin_second(const FrameReport& frame, std::int64_t tick) {
  ++seconds_;
  // A camera that is added again counts its frames and its tracks from 1.
  const bool continues = tick_ >= 0 && tick >= tick_ && frame.frame >= frame_;
  note_ends(continues ? tick_ : end_of_time * ticks_per_second);
  std::erase_if(followed_, [&](const Followed& followed) {
    return !continues || tick - followed.latest.tick > memory_ticks;
  });

  const bool was_blind = std::exchange(blind_, frame.blind);
  if (frame.blind) return;
  const bool unbroken =
      continues && !was_blind && Seconds(Ticks(tick - tick_)).count() <= longest_pause(frame);
  const Period period{(unbroken ? tick_ : tick) / ticks_per_second, tick / ticks_per_second + 1};
  if (unbroken && !waiting_.watched.empty()) {
    waiting_.watched.back().end = period.end;
  } else {
    waiting_.watched.push_back(period);
  }
}

void Observer::follow(const Track& track, Size picture) {
  const Step step{tick_, fine_box(track.box, picture)};
  auto found = std::ranges::lower_bound(followed_, track.id, {},
                                        [](const Followed& followed) { return followed.key.second; });
  const bool is_new = found == followed_.end() || found->key.second != track.id;
  if (is_new) found = followed_.insert(found, {.key = {tick_, track.id}});
  found->latest = step;
  const ObjectClass kind = track.classification.kind;
  const bool recognised = kind != ObjectClass::unknown && kind != found->kind;
  if (recognised) found->kind = kind;
  const std::int64_t since = tick_ - found->noted.tick;
  if (is_new || recognised || since >= ticks_per_second ||
      (since > 0 && distance(found->noted.box, step.box) >= stride))
    note(*found);
}

void Observer::note(Followed& followed) {
  if (followed.trail < 0) {
    followed.trail = static_cast<int>(waiting_.trails.size());
    waiting_.trails.push_back({followed.key});
  }
  Trail& trail = waiting_.trails[followed.trail];
  trail.kind = followed.kind;
  trail.steps.push_back(followed.noted = followed.latest);
  ++steps_;
}

// Where the tracks that have gone were last seen.
void Observer::note_ends(std::int64_t before_tick) {
  for (Followed& followed : followed_) {
    if (followed.latest.tick < before_tick && followed.latest.tick > followed.noted.tick) note(followed);
  }
}

Sightings Observer::take() {
  if (seconds_ == 0) note_ends(tick_ + 1);  // its frames have stopped
  for (Followed& followed : followed_) followed.trail = -1;
  seconds_ = steps_ = 0;
  return std::exchange(waiting_, {});
}

}  // namespace ocelli::search
