#pragma once

#include <functional>
#include <set>

#include "pipeline/scene/scene.h"

namespace ocelli {

using Boxes = std::vector<Box>;
using Counts = std::pair<std::int64_t, std::int64_t>;  // forward and backward
using Script = std::function<Boxes(double seconds)>;

inline const Polygon middle_third{{0.35, 0}, {0.65, 0}, {0.65, 1}, {0.35, 1}};
inline const LineSettings upright{"gate", {0.5, 0}, {0.5, 1}};

// The middle of its lower side is at (x, y) of a picture of 1000 by 500.
inline Box walker(double x, int y = 300) {
  return {static_cast<int>(x) - 20, y - 100, 40, 100};
}

inline Boxes crossing(double t) {
  return t < 8 ? Boxes{walker(100 + 100 * t)} : Boxes{};
}

// Boxes that overlap make one blob.
inline std::vector<Blob> blobs_of(const Boxes& boxes) {
  std::vector<Blob> blobs;
  for (Box box : boxes) {
    std::erase_if(blobs, [&](const Blob& blob) {
      const Box other = blob.box;
      const int x = std::min(box.x, other.x);
      const int y = std::min(box.y, other.y);
      const Box both{x, y, std::max(box.x + box.width, other.x + other.width) - x,
                     std::max(box.y + box.height, other.y + other.height) - y};
      const bool overlap = both.width < box.width + other.width && both.height < box.height + other.height;
      if (overlap) box = both;
      return overlap;
    });
    blobs.push_back({box, box.width * box.height});
  }
  return blobs;
}

// Plays scripts at one frame rate.
struct Stage {
  void play_until(double end, const Script& script) {
    frame.settings = std::make_shared<AnalysisSettings>(settings);
    for (double t = 0; (t = static_cast<double>(frame.frame) / fps) < end;) {
      ++frame.frame;
      frame.offset = std::chrono::round<MediaTime>(Seconds(t));
      frame.result.blobs = blobs_of(script(t));
      frame.tracks.clear();
      keep(scene.observe(frame, circumstances));
      circumstances.first_of_model = false;
      for (const Track& track : frame.tracks) ids.insert(track.id);
      if (after_frame) after_frame(t);
    }
  }

  void keep(const std::vector<Event>& more) { events.insert(events.end(), more.begin(), more.end()); }

  std::vector<Event> of(EventType type) const {
    std::vector<Event> found;
    std::ranges::copy_if(events, std::back_inserter(found), [&](const Event& e) { return e.type == type; });
    return found;
  }

  std::vector<std::string> reasons(EventType type) const {
    std::vector<std::string> found;
    for (const Event& event : of(type)) found.push_back(event.reason);
    return found;
  }

  std::int64_t id_at(int x) const {
    for (const auto& [id, box, classification] : frame.tracks) {
      if (std::abs(box.x + box.width / 2 - x) < 25) return id;
    }
    return 0;
  }

  Counts crossings() const {
    const Crossings all = scene.status(settings).crossings.at("gate");
    return {all.forward, all.backward};
  }
  int occupancy() const { return scene.status(settings).occupancy.at("yard"); }

  double fps = 25;
  AnalysisSettings settings{.zones = {{"yard", middle_third}}, .lines = {upright}};
  Circumstances circumstances{.first_of_model = true};
  Scene scene{"door"};
  FrameReport frame{.shape = {.source = {1000, 500}}};
  std::vector<Event> events;
  std::set<std::int64_t> ids;
  std::function<void(double seconds)> after_frame;
};

}  // namespace ocelli
