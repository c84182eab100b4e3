#include "pipeline/scene/view/tamper_detector.h"

#include <algorithm>
#include <utility>

namespace ocelli::view {
namespace {

// Shares of the proper view's structure that are still seen.
constexpr float lost = 0.35F;
constexpr float recognised = 0.5F;
constexpr float mostly_lost = 0.55F;
constexpr float intact = 0.75F;  // a turn along the horizon keeps every level edge, and so may stay near this
// Shares of the proper view's finest detail.
constexpr float blurred = 0.6F;
constexpr float sharp = 0.7F;

constexpr Seconds learning{60};
constexpr Seconds learning_new_light{2};
constexpr Seconds contrast_memory{4};
constexpr Seconds returning{1};

float rate(Seconds elapsed, Seconds time_constant) {
  return static_cast<float>(std::min(elapsed / time_constant, 1.0));
}

// The share of the detail that is left in the cells that had the most. Each cell counts alike, as burned-in
// text stays sharp whatever happens to the lens.
float detail_left(const Grid& known, const Grid& now, float gain) {
  const float much = std::max(mean(known), 3.0F);
  const float cells = share_of_cells([&](int i) { return known[i] > much; });
  if (cells < 0.02F) return 1;
  const float left = mean_cells([&](int i) {
    return static_cast<float>(known[i] > much) * std::min(now[i] / (gain * known[i] + 0.01F), 1.2F);
  });
  return left / cells;
}

void fill_gaps(Reference& reference, const CoarsePicture& coarse, std::uint32_t optics) {
  if (reference.optics != optics) {
    reference.optics = optics;
    reference.coarse.detail = coarse.detail;
    reference.coarse.edges = coarse.edges;
  }
  if (share_of_cells([&](int i) { return reference.coarse.luma[i] < 0; }) == 0) return;
  for (int i = 0; i < BlockStats::cell_count; ++i) {
    if (reference.coarse.luma[i] >= 0) continue;
    for (const auto grid : {&CoarsePicture::luma, &CoarsePicture::detail, &CoarsePicture::edges})
      (reference.coarse.*grid)[i] = (coarse.*grid)[i];
  }
}

void learn(Reference& reference, const CoarsePicture& coarse, Seconds elapsed, Seconds time_constant) {
  reference.age += elapsed;
  const float step = rate(elapsed, std::min(reference.age, time_constant));
  for (const auto grid : {&CoarsePicture::luma, &CoarsePicture::detail, &CoarsePicture::edges})
    approach(reference.coarse.*grid, coarse.*grid, step);
  reference.coarse.colour += step * (coarse.colour - reference.coarse.colour);
}

}  // namespace

struct TamperDetector::Comparison {
  Comparison(const Reference& reference, const CoarsePicture& coarse)
      : known(structure_of(reference.coarse.luma)),
        now(structure_of(coarse.luma)),
        kept(share_kept(known, now)) {
    const CoarsePicture& proper = reference.coarse;
    // Infrared may turn dark against bright into the reverse, but the edges stay where they are.
    constexpr float edge_noise = 0.05F;
    if (kept < recognised && mean(proper.edges) > 0.01F) {
      kept = std::max(
          kept, share_kept(structure_of(proper.edges, edge_noise), structure_of(coarse.edges, edge_noise)));
    }
    const float brightness = (mean(coarse.luma) + 1) / (mean(proper.luma) + 1);
    same_light =
        brightness > 0.75F && brightness < 1.33F && !colour_changed(coarse.colour, proper.colour, 0.5F);
    // Haze and clouds take coarse and fine contrast alike. In the dark, noise must not pass for detail.
    const float spread = deviation(coarse.luma) / (deviation(proper.luma) + 0.01F);
    const float gain = std::max(std::min(spread, now.contrast / (known.contrast + 0.01F)), 0.5F);
    detail = detail_left(proper.detail, coarse.detail, gain);
    verdict = judge(reference, coarse, spread);
  }

  std::optional<TamperKind> judge(const Reference& reference, const CoarsePicture& coarse,
                                  float spread) const {
    // Night and fog take the contrast too, but slowly.
    if (std::max(reference.recent_contrast, now.contrast) < 2 * least_contrast) return std::nullopt;
    const float flatness = now.contrast / (reference.recent_contrast + 0.01F);
    // Most of the picture is blank, and what is left of it is as bright as ever.
    if (kept < mostly_lost && flatness < 0.15F && spread > 0.3F) return TamperKind::covered;
    if (same_light && detail < blurred && correlation(reference.coarse.luma, coarse.luma) > 0.7F &&
        spread > 0.4F) {
      return TamperKind::defocused;
    }
    if (kept >= intact) return std::nullopt;
    if (kept < lost && flatness < 0.35F) return TamperKind::covered;
    // Noise that an encoder holds from keyframe to keyframe is no other view.
    return now.contrast > 3 * least_contrast ? std::optional(TamperKind::moved) : std::nullopt;
  }

  Structure known;
  Structure now;
  float kept;
  float detail = 1;
  bool same_light = true;
  std::optional<TamperKind> verdict;  // if it stays like this
};

void TamperDetector::observe(const CoarsePicture& coarse, Seconds elapsed, std::uint32_t optics,
                             const TamperSettings& settings, Reference& reference) {
  fill_gaps(reference, coarse, optics);
  const Comparison comparison(reference, coarse);
  const bool judged = settings.enabled && reference.established();
  if (!judged) {
    open_ = suspected_ = std::nullopt;
  } else if (open_) {
    await_return(comparison, elapsed);
  } else {
    suspect(comparison, elapsed, settings.min_duration);
  }
  if (open_ || suspected_ == TamperKind::covered) return;

  const float contrast = comparison.now.contrast;
  reference.recent_contrast += rate(elapsed, std::min(reference.age + elapsed, contrast_memory)) *
                               (contrast - reference.recent_contrast);
  const bool passing = suspected_ == TamperKind::moved && (parked_ || duration_ == Seconds::zero());
  if (contrast < least_contrast || (suspected_ && !passing) || (judged && comparison.kept < lost)) return;
  const bool hurry = !judged || (!comparison.same_light && comparison.kept > recognised);
  learn(reference, coarse, elapsed, hurry ? learning_new_light : learning);
}

void TamperDetector::resume(const OpenTampering& tampering) {
  *this = {};
  open_ = tampering.kind;
  needed_to_return_ = tampering.needed_to_return;
  duration_ = tampering.duration;
  returned_for_ = returning;
}

std::optional<OpenTampering> TamperDetector::open_tampering() const {
  return open_ ? std::optional(OpenTampering{*open_, needed_to_return_, duration_}) : std::nullopt;
}

void TamperDetector::suspect(const Comparison& comparison, Seconds elapsed, Seconds patience) {
  const auto before = std::exchange(suspected_, comparison.verdict);
  parked_ = parked_ && suspected_;
  if (!suspected_) return first_suspected_.reset();
  // A crowd or traffic also hides the view, but does not keep still. A cover may flap, as it shows nothing.
  const bool lasting =
      before && (suspected_ == TamperKind::covered || share_kept(*first_suspected_, comparison.now) > lost);
  duration_ = lasting ? duration_ + elapsed : Seconds{};
  if (!lasting || suspected_ == TamperKind::covered)
    first_suspected_ = std::make_unique<Structure>(comparison.now);
  if (duration_ < patience) return;

  const bool displaced = comparison.kept < intact && share_kept_elsewhere(comparison.known, comparison.now) >
                                                         std::max(comparison.kept + 0.2F, recognised);
  // What is left of the view is where it was: something large has parked in it.
  parked_ = !displaced && suspected_ == TamperKind::moved && comparison.kept >= lost;
  if (parked_) return suspected_.reset();
  open_ = displaced ? TamperKind::moved : suspected_;
  needed_to_return_ =
      open_ == TamperKind::defocused ? recognised : std::clamp(comparison.kept + 0.15F, recognised, 0.85F);
  returned_for_ = {};
  suspected_.reset();
  first_suspected_.reset();
}

void TamperDetector::await_return(const Comparison& comparison, Seconds elapsed) {
  const bool returned =
      comparison.kept > needed_to_return_ && (open_ != TamperKind::defocused || comparison.detail > sharp);
  duration_ += elapsed;
  returned_for_ = returned ? returned_for_ + elapsed : Seconds{};
  if (returned_for_ >= returning) open_.reset();
}

}  // namespace ocelli::view
