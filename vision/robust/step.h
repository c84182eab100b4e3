#pragma once

#include "vision/model.h"

namespace ocelli::robust {

// A change counts once it passes both a floor and a multiple of the site's own noise.
struct Limit {
  int floor;
  int brightness_share;  // of 256, added to the floor
  int deviations;        // in sixteenths

  bool operator==(const Limit&) const = default;
};

// What a sensitivity means.
struct Limits {
  Limit luma;
  Limit texture;
  Limit colour;

  bool operator==(const Limits&) const = default;
};

Limits limits_for(double sensitivity);

// What the settings and the clock mean for one frame.
struct Step {
  bool first;  // the frame becomes the model, whatever the state holds
  int elapsed_ms;
  int ticks;  // since the previous frame
  Limits limits;
  const Limits* cell_limits;  // in the device's memory. Unless null, these count instead.
  int shadow_share;           // of 256: how much darker a shadow may be
  int absorption_ticks;
  int noise_rate;
  int swinging_noise_rate;  // where foreground swings about the background
  int hidden_noise_rate;    // where foreground passes
  int recent_rate;
  int ghost_rate;

  constexpr const Limits& limits_in(int cell) const {
    return cell_limits != nullptr ? cell_limits[cell] : limits;
  }
};

Step step_for(const RobustSettings& settings, const ModelAge& age, const Limits* cell_limits = nullptr);

}  // namespace ocelli::robust
