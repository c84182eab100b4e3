#include "pipeline/media/sample_times.h"

#include <algorithm>
#include <set>

namespace ocelli {
namespace {

using namespace std::chrono_literals;

constexpr MediaTime smallest_step = 1ms;
constexpr MediaTime longest_step = 10s;  // beyond the time between two arrivals; more is a jump

}  // namespace

std::vector<SampleTimes> sample_times(std::span<const StreamTimes> pictures) {
  std::vector<SampleTimes> times;
  std::set<MediaTime> instants;
  MediaTime shift = pictures.empty() ? MediaTime{} : -pictures.front().stream;
  for (std::size_t i = 0; i < pictures.size(); ++i) {
    if (i > 0) {
      const MediaTime latest = *instants.rbegin();
      const MediaTime step = pictures[i].stream + shift - latest;
      const MediaTime waited = pictures[i].taken - pictures[i - 1].taken;
      // A keyframe is shown after all that came before it.
      const bool back = step < -std::min(longest_step, latest) || (pictures[i].keyframe && step <= 0s);
      if (back || step > waited + longest_step) shift += std::max(waited, smallest_step) - step;
    }
    MediaTime instant = pictures[i].stream + shift;
    while (!instants.insert(instant).second) instant += smallest_step;
    times.push_back({.presentation = instant});
  }

  MediaTime reordering{};
  auto instant = instants.begin();
  for (SampleTimes& sample : times) {
    sample.decoding = *instant++;
    reordering = std::max(reordering, sample.decoding - sample.presentation);
  }
  for (SampleTimes& sample : times) sample.presentation += reordering;
  return times;
}

}  // namespace ocelli
