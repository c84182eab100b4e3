#pragma once

#include "vision/robust/cells.h"

// How the background follows the frames. A site learns only from its own pixels, and nothing is random.
namespace ocelli::robust {

// Besides this for each site, the first frame zeroes the plan and each cell's ghost vote.
constexpr void first_sight(const State& state, int i, const Sample& sample) {
  for (int pixel = 0; pixel < site_pixels; ++pixel)
    state.luma[pixel][i] = static_cast<std::int16_t>(sample.luma[pixel] * kept_level);
  state.u[i] = static_cast<std::int16_t>((sample.u - neutral_chroma) * kept_level);
  state.v[i] = static_cast<std::int16_t>((sample.v - neutral_chroma) * kept_level);
  state.luma_noise[i] = state.texture_noise[i] = 3 * kept_level / 2;
  state.colour_noise[i] = 3 * kept_level / 4;
  state.recent[i] = static_cast<std::int16_t>(sample.mean());
  state.trust[i] = state.covered[i] = state.still[i] = 0;
  state.verdict[i] = 0;
}

// A change counts as a few deviations at most, so that a passer-by barely raises the noise while swaying
// leaves keep raising it.
constexpr void learn_noise(std::int16_t& noise, int change, int rate) {
  const int counted = lesser(change << kept_bits, 4 * noise + 2 * kept_level);
  noise = static_cast<std::int16_t>(approach(noise, counted, rate));
}

// A hidden background follows the light, so that it still fits when it is seen again.
[[gnu::always_inline]] constexpr void learn_background(const State& state, const Scratch& scratch,
                                                       const Plan& plan, int i, int hidden, int rate) {
  const int light = (scratch.expected[i] - background_mean(state, i)) * (1 << kept_bits);
  const auto luma = [&](int pixel) {
    const int kept = state.luma[pixel][i];
    const int target =
        pick(hidden, within(kept + light, 0, white << kept_bits), scratch.luma[pixel][i] * kept_level);
    state.luma[pixel][i] = static_cast<std::int16_t>(approach(kept, target, rate));
  };
  luma(0);
  luma(1);
  luma(2);
  luma(3);
  const auto chroma = [&](int kept, int seen) {
    const int target = pick(hidden, (kept * plan.saturation) >> 8, (seen - neutral_chroma) * kept_level);
    return static_cast<std::int16_t>(approach(kept, target, rate));
  };
  state.u[i] = chroma(state.u[i], scratch.u[i]);
  state.v[i] = chroma(state.v[i], scratch.v[i]);
}

// The longer a background has been seen, the longer it takes something still to replace it.
constexpr int ticks_to_replace(int trust, int patience) {
  const int least = 3 + patience;
  const int most = pick(exceeds(patience, ghost_patience), max_ticks, ticks_per_second);
  return lesser(least + ((trust * patience) >> 4), most);
}

[[gnu::always_inline]] constexpr void learn_site(const State& state, const Scratch& scratch, const Step& step,
                                                 const Plan& plan, const Site& site, int patience) {
  const int i = site.index;
  const std::uint8_t* verdict = state.verdict + i;
  const int nearby =
      verdict[0] | verdict[site.left] | verdict[site.right] | verdict[site.up] | verdict[site.down];
  const int near = nearby & 1;
  const int seen = scratch.seen[i];
  const int expected = scratch.expected[i];
  const int recent = state.recent[i];
  const int steady = exceeds(greater(10 * level, state.luma_noise[i] >> 1), magnitude(seen - recent));
  const int still = pick(near & steady, lesser(state.still[i] + step.ticks, max_ticks), 0);
  const int covered = pick(near, lesser(state.covered[i] + step.ticks, max_ticks), 0);
  const int trust = lesser(state.trust[i] + pick(near, 0, step.ticks), plan.max_trust);
  // Uncovered ground takes its rim with it, or the outline of the ghost would stay.
  const int uncovered = nearby >> uncovered_bit & exceeds(still, 2 * trust);
  const int replace = uncovered | exceeds(still, ticks_to_replace(trust, patience)) |
                      (steady & exceeds(covered, step.absorption_ticks));

  state.recent[i] = static_cast<std::int16_t>(pick(steady, approach(recent, seen, step.recent_rate), seen));
  state.still[i] = static_cast<std::uint16_t>(pick(replace, 0, still));
  state.covered[i] = static_cast<std::uint16_t>(pick(replace, 0, covered));
  state.trust[i] = static_cast<std::uint16_t>(pick(replace, still, trust));
  learn_background(state, scratch, plan, i, near & ~replace, pick(replace, full_rate, plan.background_rate));

  // Water and leaves swing to both sides of their background, where an object keeps to one. Without this, a
  // restless patch that was once taken for foreground would never learn that it is restless.
  const int swung = exceeds(1, (seen - expected) * (recent - expected));
  const int hidden_rate =
      pick(exceeds(still, 3), 0, pick(swung, step.swinging_noise_rate, step.hidden_noise_rate));
  const int noise_rate = pick(near, hidden_rate, step.noise_rate);
  learn_noise(state.luma_noise[i], magnitude(seen - expected), noise_rate);
  learn_noise(state.texture_noise[i], scratch.texture_change[i], noise_rate);
  learn_noise(state.colour_noise[i], scratch.colour_change[i], noise_rate);
}

}  // namespace ocelli::robust
