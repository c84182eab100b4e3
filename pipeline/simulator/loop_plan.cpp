#include "pipeline/simulator/loop_plan.h"

#include <algorithm>
#include <cmath>
#include <span>

#include "vision/error.h"

namespace ocelli {
namespace {

// An encoder only guesses how finely to code its first group, so that one is not used. The others take turns,
// as a camera that sends the same keyframe twice in a row is frozen.
constexpr int used_groups = 2;
constexpr int encoded_groups = 1 + used_groups;

int pictures_in(Seconds time, double fps) {
  return static_cast<int>(std::lround(time.count() * fps));
}

}  // namespace

LoopPlan::LoopPlan(const CameraEncoding& encoding, double fps)
    : fps_(fps),
      group_(std::max(pictures_in(encoding.keyframe_interval, fps), 1)),
      start_(pictures_in(encoding.start, fps)),
      idle_(pictures_in(encoding.idle, fps)),
      repeats_(std::max((idle_ - start_) / group_ - encoded_groups, 0)) {}

std::vector<AccessUnit> LoopPlan::whole_loop(std::vector<AccessUnit> encoded) const {
  if (repeats_ == 0) return encoded;
  const auto group = static_cast<std::size_t>(group_);
  const std::size_t rest = encoded_groups * group;
  if (encoded.size() <= rest || !encoded[rest].keyframe) {
    throw Error(ErrorCode::damaged, "the encoded clip's keyframes are not where they were asked for");
  }
  std::vector<AccessUnit> loop;
  const auto append = [&](std::span<const AccessUnit> units, int place) {
    const MediaTime shift =
        std::chrono::round<MediaTime>(Seconds(place * group_ / fps_)) - units.front().time;
    for (const AccessUnit& unit : units) loop.emplace_back(unit).time += shift;
  };
  const int idle_groups = encoded_groups + repeats_;
  for (int place = 0; place < idle_groups; ++place) {
    append(std::span(encoded).subspan((1 + place % used_groups) * group, group), place);
  }
  append(std::span(encoded).subspan(rest), idle_groups);
  return loop;
}

}  // namespace ocelli
