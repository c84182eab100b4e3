#include "pipeline/scene/clutter.h"

#include <utility>

namespace ocelli {
namespace {

constexpr Seconds clutter_memory{4};
constexpr double least_specks = 1.5;
constexpr double many_specks = 12;
constexpr double like_area = 4;
constexpr double largest_speck = 0.01;  // of the picture

// In sizes a second. What comes down the picture towards the camera is foreshortened, and what falls is not.
// From straight above, though, a walker makes 3. So the lower limit counts only where several specks pass it.
constexpr double top_speed = 12;
constexpr double top_downward_speed = 6;
constexpr double falling_speed = 2.5;
constexpr double weight_of_a_fall = 0.2;
constexpr double walking_pace = 3;
constexpr Seconds smoothing{0.15};
constexpr double least_likeness = 0.4;  // intersection over union
constexpr double least_fill = 0.35;     // of its box. Drops that touch one another have less
constexpr double merger_area = 1.4;
constexpr double least_cover = 0.6;
constexpr Seconds longest_merger{0.3};

// How long a bright candidate is watched: to tell its speed, to see all of one that is coming into the
// picture, to tell a large one from drops that have merged, and to tell a small one from the specks around
// it.
constexpr Seconds first_look{0.12};
constexpr Seconds entering{0.5};
constexpr Seconds short_probation{0.45};
constexpr Seconds long_probation{0.95};
constexpr Seconds longest_step{0.3};

}  // namespace

bool is_speck(const Region& blob, const Region& picture) {
  return blob.area() <= largest_speck * picture.area();
}

void Clutter::advance(Seconds step) {
  const double kept = count_ < 0.01 ? 0 : std::exp(-step / clutter_memory);
  count_ *= kept;
  area_ *= kept;
}

void Clutter::add(const Region& speck, double weight) {
  count_ += weight;
  area_ += weight * speck.area();
}

bool Clutter::present() const {
  return count_ >= least_specks;
}

bool Clutter::dense() const {
  return count_ >= many_specks;
}

bool Clutter::resembles(const Region& blob) const {
  return present() && blob.area() * count_ < like_area * area_;
}

Probation::Probation(Appearance appearance, const Region& blob, Seconds step)
    : appearance_(appearance),
      coarse_(step > longest_step),
      glowed_(appearance == Appearance::glow),
      own_(blob) {}

void Probation::observe(Appearance appearance, const Region& expected, const Region& blob, double fill,
                        Seconds step) {
  coarse_ = step > longest_step;
  followed_ += step;
  merged_ += step;
  // A drop that passes in front of it says nothing either way.
  if (steady_ >= first_look && merged_ < longest_merger && blob.area() > merger_area * own_.area() &&
      shared_area(blob, own_) >= least_cover * own_.area() && appearance_ != Appearance::unknown) {
    return;
  }
  if (appearance != Appearance::unknown) appearance_ = appearance;
  const Seconds elapsed = std::exchange(merged_, {});
  const Region from = std::exchange(own_, blob);
  if (elapsed <= Seconds::zero()) return;
  const double scale = 1 / (elapsed.count() * std::max(from.size(), blob.size()));
  const double rate = std::min(elapsed / std::min(followed_, smoothing), 1.0);
  velocity_.x += rate * ((blob.x.middle() - from.x.middle()) * scale - velocity_.x);
  velocity_.y += rate * ((blob.y.middle() - from.y.middle()) * scale - velocity_.y);
  const double speed = std::hypot(velocity_.x, velocity_.y);
  const bool flies = speed > top_speed || velocity_.y > top_downward_speed;
  const bool falls = velocity_.y > falling_speed;
  const bool glows = appearance_ == Appearance::glow;
  glowed_ = glowed_ || glows;
  flew_ = flew_ || (flies && followed_ >= first_look);
  fell_ = fell_ || (falls && followed_ >= first_look);

  const bool steady =
      fill >= least_fill && std::max(likeness(from, blob), likeness(expected, blob)) >= least_likeness;
  const auto score = [&](Seconds& total, bool gains) {
    total = glows ? Seconds{} : std::max(gains ? total + step : total - step, Seconds{});
  };
  score(steady_, steady);
  score(grounded_, steady && !flies && !falls);
  score(calm_, steady && !falls && speed <= walking_pace);
}

Probation::Verdict Probation::verdict(const Region& blob, const Region& picture,
                                      const Clutter& clutter) const {
  const auto object_if = [](bool proven, Verdict otherwise) { return proven ? Verdict::object : otherwise; };
  if (appearance_ == Appearance::unknown) return Verdict::undecided;
  if (appearance_ == Appearance::glow) return Verdict::clutter;
  if (coarse_) return Verdict::object;
  // The encoder leaves dark smears behind a downpour.
  if (appearance_ == Appearance::opaque)
    return object_if(!clutter.dense() || steady_ >= short_probation, Verdict::clutter);
  const bool speck = is_speck(blob, picture);
  if (clutter.resembles(blob) || (speck && (glowed_ || flew_)))
    return object_if(calm_ >= long_probation, Verdict::clutter);
  if (clutter.present()) return object_if(grounded_ >= short_probation, Verdict::clutter);
  if (glowed_) return object_if(steady_ >= short_probation, Verdict::clutter);
  if (!speck) return object_if(followed_ >= first_look, Verdict::undecided);
  const bool whole = followed_ >= entering || (!cut(blob.x, picture.x) && !cut(blob.y, picture.y));
  return object_if(whole && steady_ >= first_look, Verdict::undecided);
}

double Probation::take_weight(bool ended) {
  if (appearance_ != Appearance::bright && appearance_ != Appearance::glow) return 0;
  const double weight = glowed_ || flew_ || ended ? 1 : fell_ ? weight_of_a_fall : 0;
  return weight > taken_ ? weight - std::exchange(taken_, weight) : 0;
}

}  // namespace ocelli
