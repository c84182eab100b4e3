#pragma once

#include "vision/robust/shake.h"
#include "vision/robust/step.h"

// How the light has changed since the background was learned, and whether the whole view has, from medians
// over the probes.
namespace ocelli::robust {

// One histogram of signed luma differences for each knot of the tone curve, then these two of distances.
inline constexpr int luma_histogram = tone_knots;
inline constexpr int colour_histogram = tone_knots + 1;
inline constexpr int histogram_count = tone_knots + 2;
inline constexpr int histogram_bins = 512;
inline constexpr int zero_bin = histogram_bins / 2;

using Histogram = std::array<int, histogram_bins>;

struct Census {
  int changed;  // probes far brighter or darker than their background
  int edges;    // probes on a clear edge of the background
  int edges_lost;
  int coloured;  // probes whose background has a clear colour
  int colours_lost;
};

// Starts as zeros.
struct Tally {
  std::array<Histogram, histogram_count> histograms;
  std::array<int, histogram_count> totals;
  Census census;
};

// What the light that changes one brightness by `change` does to another, were it a plain gain.
constexpr int carried(int change, int from, int to) {
  constexpr int dark = 16 * level;  // near black, a ratio is mostly noise
  return change * (to + dark) / (from + dark);
}

// `count(int&)` adds one.
template <typename Count>
constexpr void tally_probe(const FrameView& frame, const State& state, const Grid& grid, const Probe& probe,
                           Shift shift, Tally& tally, const Count& count) {
  const int i = grid.index(probe.x, probe.y);
  const Sample sample = read_site(frame, shift, probe.x, probe.y);
  const int background = background_mean(state, i);
  const int difference = (sample.mean() - background + level / 2) >> 4;
  const int noise = 4 * state.luma_noise[i] / kept_level;
  if (magnitude(difference) > greater(20, noise)) count(tally.census.changed);
  if (magnitude(probe.contrast) > greater(16, 2 * noise)) {
    count(tally.census.edges);
    const int kept = frame_contrast(frame, probe, shift) * probe.contrast;
    if (4 * kept < probe.contrast * probe.contrast) count(tally.census.edges_lost);
  }
  if (probe.hidden) return;

  const int u = sample.u - neutral_chroma;
  const int v = sample.v - neutral_chroma;
  const int background_u = state.u[i] / kept_level;
  const int background_v = state.v[i] / kept_level;
  const int colour = magnitude(background_u) + magnitude(background_v);
  if (colour >= 8) {
    count(tally.census.coloured);
    if (4 * (magnitude(u) + magnitude(v)) < colour) count(tally.census.colours_lost);
  }
  const auto add = [&](int histogram, int value) {
    count(tally.histograms[histogram][zero_bin + within(value, -zero_bin, zero_bin - 1)]);
    count(tally.totals[histogram]);
  };
  const int knot = (background + (1 << (tone_bits - 1))) >> tone_bits;
  add(knot, (carried(sample.mean() - background, background, knot << tone_bits) + level / 2) >> 4);
  add(luma_histogram, magnitude(difference));
  add(colour_histogram, magnitude(u - background_u) + magnitude(v - background_v));
}

// In gray levels.
struct Middle {
  int median;
  int spread;  // of the middle three quarters
};

// Zeros, of no values.
constexpr Middle median_of(const Histogram& histogram, int total) {
  if (total == 0) return {};
  Middle middle{-zero_bin, 0};
  int sum = 0;
  for (const int count : histogram) {
    sum += count;
    middle.median += exceeds(total, 2 * sum);
    middle.spread += exceeds(8 * lesser(sum, total - sum), total);
  }
  return middle;
}

using Medians = std::array<Middle, histogram_count>;

// A knot with too few probes follows the nearest that has enough. None moves much farther than the picture as
// a whole has, since one object can cover all that is of one brightness.
constexpr int tone_at(int knot, const Tally& tally, const Medians& medians) {
  const int limit = 3 * medians[luma_histogram].median * level;
  for (int turn = 1; turn < 2 * tone_knots; ++turn) {
    const int source = knot + (turn % 2 == 0 ? -turn / 2 : turn / 2);
    if (source >= 0 && source < tone_knots && tally.totals[source] >= 8)
      return within(carried(medians[source].median * level, source << tone_bits, knot << tone_bits), -limit,
                    limit);
  }
  return 0;
}

inline constexpr int background_memory_ms = 6000;
// Any shorter, and what is hidden falls behind what is visible by more than the doubt allows for.
inline constexpr int hurried_memory_ms = 1500;
inline constexpr int max_settled_ms = max_ticks / ticks_per_second * 1000;

constexpr Plan make_plan(const Plan& before, const Step& step, Shift shift, const Tally& tally,
                         const Medians& medians) {
  Plan plan{.shift = shift};
  const int jolt = magnitude(shift.x - before.shift.x) + magnitude(shift.y - before.shift.y);
  plan.shake = greater(lesser(jolt, 2) * 128, before.shake - ceil_div(before.shake * step.elapsed_ms, 2000));
  plan.edge_slack = 8 + plan.shake / 4;

  int correction = 0;
  int scatter = 0;
  for (int knot = 0; knot < tone_knots; ++knot) {
    plan.tone[knot] = tone_at(knot, tally, medians);
    correction += magnitude(plan.tone[knot]) * tally.totals[knot];
    scatter += medians[knot].spread * level * tally.totals[knot];
  }

  const Census& census = tally.census;
  const bool infrared = census.coloured >= probe_count / 16 && 4 * census.colours_lost > 3 * census.coloured;
  const bool relit = 5 * census.changed > 3 * probe_count;
  const bool moved = census.edges >= probe_count / 32 && 5 * census.edges_lost > 3 * census.edges;
  plan.saturation = infrared ? 0 : 256;
  // Such a change makes the model young again: it learns quickly, and clings to nothing.
  plan.settled_ms =
      infrared || relit || moved ? 100 : lesser(before.settled_ms + step.elapsed_ms, max_settled_ms);
  // The curve fits no surface exactly, so the background hurries after a light that has left it behind.
  const int probes = greater(tally.totals[luma_histogram], 1);
  const int lag = greater(correction / probes - level, 0);
  const int memory_ms = greater(background_memory_ms * level / (level + 3 * lag), hurried_memory_ms);
  plan.background_rate = rate_of(step.elapsed_ms, lesser(plan.settled_ms, memory_ms));
  plan.max_trust = plan.settled_ms * ticks_per_second / 1000;

  // A correction is doubted by its own size, unless the probes agree on it more closely than that. Just after
  // a change of the whole view, whatever they disagree on is doubted, unless most of them see no change.
  const int disagreement = scatter / probes;
  plan.luma_doubt = plan.settled_ms < 500 ? lesser(disagreement, 6 * medians[luma_histogram].median * level)
                                          : lesser(lag, disagreement);
  plan.colour_doubt = plan.luma_doubt * 3 / 4 + greater(medians[colour_histogram].median - 3, 0) * level;
  return plan;
}

}  // namespace ocelli::robust
