#include "pipeline/scene/view/light_change_detector.h"

#include <cmath>
#include <utility>

namespace ocelli::view {
namespace {

using namespace std::chrono_literals;

// Changes of brightness are shares of the luma or of this, so that the last of the daylight fades slowly too.
constexpr float least_luma = 80;
constexpr float darkness = 32;
// A change begins with this much within one or two glances: ten times the pace of dusk.
constexpr float noticeable = 0.05F;
constexpr MediaTime between_glances = 590ms;
// It is reported once it amounts to this.
constexpr float marked = 0.15F;
// It is over when it has been under this for a while.
constexpr float resting = 0.03F;
constexpr MediaTime settling = 790ms;
// The camera's own exposure follows a change of light, and is part of it.
constexpr MediaTime afterglow = 1500ms;
constexpr MediaTime background_patience = 2s;
// A camera that shakes never rests.
constexpr MediaTime longest_change = 9s;
// Of the cells: so many must have changed for a change to begin, and so many in one direction to report it.
constexpr float considerable = 0.3F;
constexpr float widespread = 0.4F;
// Of the colour, that is left as infrared begins and once it is on.
constexpr float fading = 0.88F;
constexpr float faded = 0.3F;
// Of the picture. No object makes this much more foreground between two samples without being huge, and then
// it can wait for the next.
constexpr float sudden_foreground = 0.1F;

bool brighter(float now, float before, float by) {
  return now - before > by * std::max(before, least_luma);
}

// The share of the cells that are brighter by that much, less that of those that are darker.
float net_brighter(const Grid& now, const Grid& before, float by) {
  return share_of_cells([&](int i) { return brighter(now[i], before[i], by); }) -
         share_of_cells([&](int i) { return brighter(before[i], now[i], by); });
}

bool differs(float a, float b, float by) {
  return std::abs(a - b) > by * std::max(std::min(a, b), least_luma);
}

float share_different(const Grid& a, const Grid& b, float by) {
  return share_of_cells([&](int i) { return differs(a[i], b[i], by); });
}

// Above all where the brightness has changed, which is where a lorry would be.
bool same_structure(const Grid& now, const Structure& structure, const Grid& before, const Structure& old) {
  Grid weights;
  for (int i = 0; i < BlockStats::cell_count; ++i)
    weights[i] = differs(now[i], before[i], noticeable) ? 1 : 0.1F;
  const auto product = [&](const Structure& a, const Structure& b) {
    return sum_cells([&](int i) { return weights[i] * a.agreement(b, i); });
  };
  return product(structure, old) > 0.5F * std::sqrt(product(structure, structure) * product(old, old));
}

}  // namespace

std::optional<std::string_view> LightChangeDetector::observe(const CoarsePicture& coarse, MediaTime time,
                                                             bool obscured) {
  const Glance now{coarse.luma, coarse.colour, time};
  if (change_ && change_->settled &&
      (!change_->awaits_background || time > *change_->settled + background_patience)) {
    change_.reset();
  }
  if (!newer_) older_ = newer_ = now;
  if (!change_) look_for_change(now, obscured);
  if (change_) {
    older_ = newer_ = now;
    return follow_change(now);
  }
  if (time - newer_->time >= between_glances) older_ = std::exchange(newer_, now);
  return std::nullopt;
}

void LightChangeDetector::look_for_change(const Glance& now, bool obscured) {
  const Glance& before = *older_;
  if (share_different(now.luma, before.luma, noticeable) < considerable &&
      !colour_changed(now.colour, before.colour, fading))
    return;
  const Structure structure = structure_of(now.luma);
  const Structure old = structure_of(before.luma);
  const bool from_darkness = !obscured && old.contrast < least_contrast &&
                             structure.contrast > least_contrast && mean(before.luma) < darkness &&
                             net_brighter(now.luma, before.luma, noticeable) > widespread;
  if (!from_darkness && !same_structure(now.luma, structure, before.luma, old)) return;
  change_ = std::make_unique<Change>(Change{before, now, old, structure, from_darkness});
}

std::optional<std::string_view> LightChangeDetector::follow_change(const Glance& now) {
  Change& change = *change_;
  change.structure = structure_of(now.luma);
  if (!change.from_darkness && !change.announced &&
      !same_structure(now.luma, change.structure, change.before.luma, change.old_structure)) {
    change_.reset();
    return std::nullopt;
  }
  if (std::abs(net_brighter(now.luma, change.resting.luma, resting)) > widespread / 2 ||
      share_different(now.luma, change.resting.luma, resting) > considerable ||
      colour_changed(now.colour, change.resting.colour, fading)) {
    change.resting = now;
  }
  if (!change.settled &&
      (now.time - change.resting.time >= settling || now.time - change.before.time > longest_change)) {
    change.settled = now.time;
  }
  if (change.announced) {
    quiet_until_ = now.time + afterglow;
    return std::nullopt;
  }
  const float net = net_brighter(now.luma, change.before.luma, marked);
  // Darkness takes the colour too.
  const bool infrared = net > -0.9F && paler(now.colour, change.before.colour, faded);
  const bool daylight = net < 0.9F && paler(change.before.colour, now.colour, faded);
  if (!infrared && !daylight && std::abs(net) < widespread) return std::nullopt;
  change.announced = true;
  if (now.time < quiet_until_) return std::nullopt;
  if (infrared) return "the picture lost its colour, as in infrared";
  if (daylight) return "the picture's colour returned";
  return net > 0 ? "the picture became brighter" : "the picture became darker";
}

bool LightChangeDetector::is_object(Box cells) const {
  if (change_->from_darkness) return false;
  const Structure& now = change_->structure;
  float seen = 0;
  float known = 0;
  for_cells(cells, [&](int i) {
    seen += now.agreement(now, i);
    known += now.agreement(change_->old_structure, i);
  });
  constexpr float least_structure = 0.15F;  // a cell
  return seen > least_structure * static_cast<float>(cells.width * cells.height) && known < 0.4F * seen;
}

void LightChangeDetector::sift(FrameResult& result, Size analysis, bool sampled) {
  const float foreground =
      static_cast<float>(result.foreground_pixels) / static_cast<float>(analysis.pixels());
  if (sampled) sampled_foreground_ = foreground;
  if (change_) {
    change_->troubles_background = std::erase_if(result.blobs, [&](const Blob& blob) {
                                     return !is_object(cells_of(blob.box, analysis));
                                   }) > 0;
  } else if (foreground > sampled_foreground_ + sudden_foreground) {
    result.blobs.clear();
  }
}

bool LightChangeDetector::take_stale_background() {
  // A slight change is not worth forgetting whoever stands in the picture, unless it has swamped the mask.
  if (!change_ || !change_->settled || !change_->troubles_background) return false;
  if (!change_->announced && sampled_foreground_ < sudden_foreground) return false;
  return !std::exchange(change_->awaits_background, true);
}

void LightChangeDetector::restart() {
  change_.reset();
  older_.reset();
  newer_.reset();
}

}  // namespace ocelli::view
