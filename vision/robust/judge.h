#pragma once

#include "vision/robust/sample.h"
#include "vision/robust/step.h"

// How much each site differs from its background, in brightness, texture and colour.
namespace ocelli::robust {

inline constexpr int par = 64;  // a change that just meets its limit, and the evidence that it gives
inline constexpr int max_evidence = 160;  // so that one thin, bright streak cannot carry its neighbours

constexpr int limit_at(const Limit& limit, int brightness, int noise) {
  return greater(limit.floor + ((brightness * limit.brightness_share) >> 8),
                 (noise * limit.deviations) >> (4 + kept_bits));
}

// `gain` is of 256. Light scales the steps to a site's neighbours as it scales the site; an object does not.
constexpr int texture_change(const Scratch& scratch, const Site& site, int gain) {
  const int i = site.index;
  const auto towards = [&](int step) {
    const int expected = ((scratch.expected[i + step] - scratch.expected[i]) * gain) >> 8;
    return magnitude(scratch.seen[i + step] - scratch.seen[i] - expected);
  };
  return lesser((towards(site.left) + towards(site.right) + towards(site.up) + towards(site.down)) >> 1,
                white);
}

// From the background's colour, or from that colour faded to `fade` of 256, whichever is nearer.
constexpr int colour_change(const State& state, const Scratch& scratch, int i, int fade) {
  const int u = (scratch.u[i] - neutral_chroma) * level;
  const int v = (scratch.v[i] - neutral_chroma) * level;
  const int background_u = state.u[i] >> kept_bits;
  const int background_v = state.v[i] >> kept_bits;
  const int plain = magnitude(u - background_u) + magnitude(v - background_v);
  const int faded = magnitude(u - ((background_u * fade) >> 8)) + magnitude(v - ((background_v * fade) >> 8));
  return lesser(lesser(plain, faded), white);
}

template <typename Quotient = Divide>
[[gnu::always_inline]] constexpr void judge_site(const State& state, const Scratch& scratch, const Step& step,
                                                 const Limits& limits, const Plan& plan, const Site& site,
                                                 Quotient quotient = {}) {
  const int i = site.index;
  const int seen = scratch.seen[i];
  const int expected = scratch.expected[i];
  const int gain = lesser(quotient((seen + 4 * level) << 8, expected + 4 * level), 512);
  const int luma = magnitude(seen - expected);
  const int texture = texture_change(scratch, site, gain);
  const int colour = colour_change(state, scratch, i, lesser(gain, plan.saturation));

  const int edge = magnitude(scratch.expected[i + site.right] - scratch.expected[i + site.left]) +
                   magnitude(scratch.expected[i + site.down] - scratch.expected[i + site.up]);
  const int slack = (edge * plan.edge_slack) >> 8;
  const int luma_limit =
      lesser(limit_at(limits.luma, expected, state.luma_noise[i]) + slack + plan.luma_doubt, white);
  const int shadow_limit = pick(exceeds(expected, seen), (expected * step.shadow_share) >> 8, 0);
  const int texture_limit =
      limit_at(limits.texture, expected, state.texture_noise[i]) + 2 * slack + plan.luma_doubt;
  const int colour_limit =
      limit_at(limits.colour, expected, state.colour_noise[i]) + (slack >> 2) + plan.colour_doubt;

  const auto squared_score = [&](int change, int limit) {
    const int score = lesser(quotient(change * par, limit), 2 * par);
    return score * score;
  };
  // Texture also changes just outside an object, where the brightness does not.
  const int sum = squared_score(luma, greater(luma_limit, shadow_limit)) +
                  squared_score(lesser(texture, 5 * luma >> 1), texture_limit) +
                  squared_score(colour, colour_limit);
  scratch.evidence[i] = static_cast<std::uint8_t>(lesser(sum >> 6, max_evidence));
  scratch.texture_change[i] = static_cast<std::int16_t>(texture);
  scratch.colour_change[i] = static_cast<std::int16_t>(colour);
  scratch.luma_limit[i] = static_cast<std::int16_t>(luma_limit);
}

}  // namespace ocelli::robust
