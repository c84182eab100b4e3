#include "pipeline/scene/look_planner.h"

#include <array>
#include <tuple>
#include <utility>
#include <vector>

namespace ocelli {
namespace {

using namespace std::chrono_literals;

// Of an object in the network's input, as the root of its box's area. A crop is no tighter than gives the
// first. Objects share a crop as long as each keeps the largest of the others that needs few enough crops.
constexpr double ample_size = 48;
constexpr std::array fair_sizes = {24.0, 18.0};
constexpr std::size_t few_looks = 2;
constexpr double max_zoom = 2;         // beyond this, a network sees only blur
constexpr double context = 0.25;       // around an object, in its longer side
constexpr double nearly_whole = 0.85;  // of the picture's longer side
constexpr int grid = 32;               // steps along the picture's longer side, to which crops are snapped

constexpr MediaTime tolerance = 5ms;  // of frames' times
constexpr MediaTime least_gap = 100ms;
// Foliage brings new blobs all the time, so those that are no track yet get one early look in this time.
constexpr MediaTime hurry_cost = 1s;
constexpr MediaTime survey_retry = 2s;

// Subjects that share a look.
struct Crop {
  Region needed;
  double smallest = 0;  // subject's size
};

Crop crop_of(const Subject& subject, const Region& picture) {
  const Region& own = subject.region;
  const double margin = context * std::max(own.x.length(), own.y.length());
  const auto padded = [&](Span span, Span bounds) {
    const double low = std::clamp(span.low - margin, bounds.low, bounds.high - 1);
    return Span{low, std::clamp(span.high + margin, low + 1, bounds.high)};
  };
  return {{padded(subject.company.x, picture.x), padded(subject.company.y, picture.y)}, own.size()};
}

std::vector<Crop> gather(std::span<const Subject> subjects, const Region& picture, Size input,
                         double fair_size) {
  std::vector<Crop> crops;
  for (const Subject& subject : subjects) {
    const Crop own = crop_of(subject, picture);
    const auto joined = [&](const Crop& crop) {
      return Crop{enclosing(crop.needed, own.needed), std::min(crop.smallest, own.smallest)};
    };
    Crop* best = nullptr;
    double best_scale = 0;
    for (Crop& crop : crops) {
      const Crop both = joined(crop);
      const double scale = scale_of(both.needed, input);
      if (scale >= std::min(max_zoom, fair_size / both.smallest) && scale > best_scale) {
        best = &crop;
        best_scale = scale;
      }
    }
    if (best) {
      *best = joined(*best);
    } else {
      crops.push_back(own);
    }
  }
  return crops;
}

// Widened to the input's shape, since the rest of the input would be padding. Snapping keeps the crop still
// from look to look, and with it the network's boxes.
Box look_at(const Crop& crop, Size picture, Size input) {
  const double scale = std::min({scale_of(crop.needed, input), ample_size / crop.smallest, max_zoom});
  if (nearly_whole * scale <= scale_of(region_of(picture), input))
    return {0, 0, picture.width, picture.height};
  const int step = ceil_div(std::max(picture.width, picture.height), grid);
  const auto place = [&](Span needed, int input_side, int side) {
    const double wanted = std::max(input_side / scale, needed.length() + step);
    const int length = std::min(side, round_up(static_cast<int>(wanted), step));
    const int start = static_cast<int>(std::lround((needed.middle() - length / 2.0) / step)) * step;
    return std::pair(std::clamp(start, 0, side - length), length);
  };
  const auto [x, width] = place(crop.needed.x, input.width, picture.width);
  const auto [y, height] = place(crop.needed.y, input.height, picture.height);
  return {x, y, width, height};
}

std::vector<Box> looks_at(std::span<const Subject> subjects, Size picture, Size input) {
  std::vector<Crop> crops;
  for (const double fair_size : fair_sizes) {
    crops = gather(subjects, region_of(picture), input, fair_size);
    if (crops.size() <= few_looks) break;
  }
  std::vector<Box> looks;
  for (const Crop& crop : crops) {
    const Box look = look_at(crop, picture, input);
    if (std::ranges::count(looks, look) == 0 && std::ssize(looks) < max_looks_per_frame)
      looks.push_back(look);
  }
  return looks;
}

}  // namespace

double scale_of(const Region& look, Size input) {
  return std::min(input.width / look.x.length(), input.height / look.y.length());
}

LookRequest LookPlanner::plan(std::span<const Subject> subjects, MediaTime offset, Size picture, Size input,
                              double fps) {
  const auto interval = std::chrono::round<MediaTime>(Seconds(1 / fps));
  if (last_ && offset < *last_) last_.reset();
  // The rate may have been raised since.
  due_ = last_ ? std::min(due_, *last_ + interval) : offset;
  std::vector<Subject> wanted;
  std::ranges::copy_if(subjects, std::back_inserter(wanted), [](const Subject& subject) {
    return subject.is_new || subject.waited >= subject.patience;
  });
  surveying_ = survey_at_ && offset >= *survey_at_;
  const bool due = offset + tolerance >= due_;
  if (!surveying_ && (wanted.empty() || !(due || may_hurry(wanted, offset)))) return {};
  // On the beat, so that the rate holds where frames do not fall on it.
  due_ = (due && offset - due_ < interval / 2 ? due_ : offset) + interval;
  last_ = offset;

  LookRequest request{.for_new_track = std::ranges::any_of(wanted, &Subject::is_new)};
  if (surveying_) {
    survey_at_ = offset + survey_retry;
    request.regions = {{0, 0, picture.width, picture.height}};
    return request;
  }
  std::ranges::stable_sort(wanted, std::greater{}, [](const Subject& subject) {
    return std::tuple(subject.is_new, subject.is_track, subject.waited);
  });
  request.regions = looks_at(wanted, picture, input);
  return request;
}

bool LookPlanner::may_hurry(std::span<const Subject> subjects, MediaTime offset) {
  if (offset + tolerance - *last_ < least_gap) return false;
  if (std::ranges::any_of(subjects, [](const Subject& each) { return each.is_new && each.is_track; }))
    return true;
  if (offset < hurried_until_ || std::ranges::none_of(subjects, &Subject::is_new)) return false;
  hurried_until_ = offset + hurry_cost;
  return true;
}

void LookPlanner::note(const LookAnswer& answer) {
  if (surveying_ && !answer.regions.empty()) survey_at_.reset();
}

}  // namespace ocelli
