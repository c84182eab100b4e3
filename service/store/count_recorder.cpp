#include "service/store/count_recorder.h"

#include <algorithm>
#include <numeric>

#include "service/model/time_buckets.h"

namespace ocelli {
namespace {

using namespace std::chrono_literals;
using std::chrono::microseconds;

// Across a longer gap between two frames, tracks are lost and so are their crossings.
constexpr Seconds longest_gap = 2.5s;
constexpr auto forget_after = 10min;

UtcTime slot_of(UtcTime time) {
  return time - time.time_since_epoch() % count_slot;
}

void add_presence(int tracks, microseconds time, CountPiece::Presence& presence) {
  if (tracks == 0) return;
  presence.inside += tracks * time;
  presence.occupied += time;
  presence.peak = std::max(presence.peak, tracks);
}

void add_watch(const FrameReport& frame, UtcTime::duration elapsed, CountPiece& piece) {
  const auto time = std::chrono::round<microseconds>(elapsed);
  piece.watched += time;
  for (std::size_t zone = 0; zone < std::min(piece.zones.size(), frame.occupants.size()); ++zone) {
    const Occupants& inside = frame.occupants[zone];
    add_presence(std::reduce(inside.begin(), inside.end()), time, piece.zones[zone][0]);
    for (std::size_t kind = 0; kind < inside.size(); ++kind)
      add_presence(inside[kind], time, piece.zones[zone][kind + 1]);
  }
}

}  // namespace

CountPiece CountPiece::of(const Event& crossing) {
  const auto kind =
      crossing.direction == Direction::forward ? Counted::Kind::forward : Counted::Kind::backward;
  CountPiece piece{.camera = crossing.camera, .time = crossing.time};
  piece.tallies[{kind, crossing.place, crossing.track.classification.kind}] = 1;
  return piece;
}

void CountRecorder::Shard::keep(CountPiece piece) {
  if (closed.size() < max_waiting) closed.push_back(std::move(piece));
}

void CountRecorder::Shard::close(Camera& camera) {
  if (!camera.open) return;
  camera.handed_on = camera.open->settings;
  keep(std::move(*camera.open));
  camera.open.reset();
}

void CountRecorder::observe(const std::string& camera, const FrameReport& frame) {
  const AnalysisSettings& settings = *frame.settings;
  if (settings.zones.empty() && settings.lines.empty() && frame.tallies.empty()) return;
  Shard& shard = shard_of(camera);
  const std::lock_guard lock(shard.mutex);
  Camera& state = shard.cameras[camera];
  const auto piece_at = [&](UtcTime time) -> CountPiece& {
    if (state.open && (state.open->settings != frame.settings || slot_of(state.open->time) != slot_of(time)))
      shard.close(state);
    if (state.open) return *state.open;
    CountPiece& piece = state.open.emplace(CountPiece{camera, time, frame.settings});
    piece.zones.resize(settings.zones.size());
    return piece;
  };

  // A frame stands for the time since the one before, which may lie partly in the slot before.
  const Seconds allowed = settings.fps > 0 ? std::max(longest_gap, Seconds(2 / settings.fps)) : longest_gap;
  UtcTime since = std::exchange(state.latest, frame.time);
  if (since > frame.time || frame.time - since > allowed || frame.blind) since = frame.time;
  if (const UtcTime edge = slot_of(frame.time); since < edge && edge - since < count_slot) {
    add_watch(frame, edge - since, piece_at(since));
    since = edge;
  }
  CountPiece& piece = piece_at(frame.time);
  add_watch(frame, std::min<UtcTime::duration>(frame.time - since, count_slot), piece);
  for (const Counted& tally : frame.tallies) ++piece.tallies[{tally.kind, tally.place, tally.object}];
}

void CountRecorder::add(const std::string& camera, UtcTime time, std::span<const Counted> tallies) {
  CountPiece piece{camera, time};
  for (const Counted& tally : tallies) ++piece.tallies[{tally.kind, tally.place, tally.object}];
  add(std::move(piece));
}

void CountRecorder::add(CountPiece piece) {
  Shard& shard = shard_of(piece.camera);
  const std::lock_guard lock(shard.mutex);
  shard.keep(std::move(piece));
}

void CountRecorder::hurry(std::span<const std::string> cameras) {
  for (const std::string& camera : cameras) {
    Shard& shard = shard_of(camera);
    const std::lock_guard lock(shard.mutex);
    if (const auto found = shard.cameras.find(camera); found != shard.cameras.end())
      shard.close(found->second);
  }
  if (!cameras.empty()) return;
  for (Shard& shard : shards_) {
    const std::lock_guard lock(shard.mutex);
    for (auto& [camera, state] : shard.cameras) shard.close(state);
  }
}

void CountRecorder::take(UtcTime now, std::vector<CountPiece>& pieces) {
  for (Shard& shard : shards_) {
    const std::lock_guard lock(shard.mutex);
    for (auto known = shard.cameras.begin(); known != shard.cameras.end();) {
      Camera& state = known->second;
      if (state.open && (!state.open->tallies.empty() || state.open->settings != state.handed_on.lock() ||
                         std::chrono::abs(now - state.open->time) >= longest_piece)) {
        shard.close(state);
      }
      const bool idle = !state.open && now - state.latest > forget_after;
      known = idle ? shard.cameras.erase(known) : std::next(known);
    }
    for (CountPiece& piece : shard.closed) {
      if (pieces.size() < max_waiting) pieces.push_back(std::move(piece));
    }
    shard.closed.clear();
  }
}

}  // namespace ocelli
