#include <hwy/aligned_allocator.h>
#include <hwy/cache_control.h>

#include <new>

#include "cpu/background.h"
#include "vision/adaptive_rule.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/adaptive.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "cpu/row_bits-inl.h"

HWY_BEFORE_NAMESPACE();
namespace ocelli::cpu::HWY_NAMESPACE {

// adaptive::update() on 16-bit lanes. The state is a vector of means, then one of thresholds, and so on
// along each padded row: a single stream for the prefetcher.
template <bool first>
void learn_rows(FrameView frame, const adaptive::Step& step, std::int16_t* state, Mask& mask) {
  const hn::CappedTag<std::int16_t, group_pixels> d;
  const hn::Rebind<std::uint8_t, decltype(d)> bytes;
  // The processor's own prefetcher stops at every page, and one core alone then waits for memory.
  constexpr int prefetch_distance = 2048;
  const auto min_threshold = hn::Set(d, step.min_threshold);
  const auto background_rate = hn::Set(d, step.background_rate);
  const auto foreground_rate = hn::Set(d, step.foreground_rate);
  const auto max_noise = hn::Set(d, adaptive::max_noise);

  for (int y = 0; y < frame.layout.size.height; ++y) {
    const std::uint8_t* luma = frame.luma(y);
    std::int16_t* row = state + 2 * frame.layout.pitch_bytes() * y;
    write_row_bits(d, frame.layout.size.width, mask.row(y), [&](int x) HWY_ATTR {
      std::int16_t* means = row + 2 * x;
      std::int16_t* thresholds = means + hn::Lanes(d);
      hwy::Prefetch(means + prefetch_distance);
      hwy::Prefetch(thresholds + prefetch_distance);
      hwy::Prefetch(luma + x + prefetch_distance);
      const auto level = hn::ShiftLeft<adaptive::level_bits>(hn::PromoteTo(d, hn::LoadU(bytes, luma + x)));
      const auto mean = first ? level : hn::Load(d, means);
      const auto learned = first ? hn::Zero(d) : hn::Load(d, thresholds);

      const auto difference = hn::Sub(level, mean);
      const auto distance = hn::Abs(difference);
      const auto threshold = hn::Max(learned, min_threshold);
      const auto foreground = hn::Gt(distance, threshold);
      const auto rate = hn::IfThenElse(foreground, foreground_rate, background_rate);
      const auto noise = hn::Min(hn::Min(distance, threshold), max_noise);
      const auto target = hn::ShiftLeft<adaptive::noise_shift>(noise);
      hn::Store(hn::Add(mean, hn::MulFixedPoint15(difference, rate)), d, means);
      hn::Store(hn::Add(learned, hn::MulFixedPoint15(hn::Sub(target, learned), rate)), d, thresholds);
      return foreground;
    });
    mask.trim(mask.row(y));
  }
}

void learn_frame(FrameView frame, const adaptive::Step& step, std::int16_t* state, Mask& mask) {
  (step.first ? learn_rows<true> : learn_rows<false>)(frame, step, state, mask);
}

}  // namespace ocelli::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ocelli::cpu {
namespace {

HWY_EXPORT(learn_frame);

class Adaptive final : public Background {
 public:
  explicit Adaptive(Size size)
      : state_(hwy::AllocateAligned<std::int16_t>(adaptive_bytes(size) / sizeof(std::int16_t))) {
    if (!state_) throw std::bad_alloc();
  }

  void learn(FrameView frame, const AnalysisSettings& settings, const ModelAge& age,
             MutableFrameView /*scratch*/, Mask& foreground) override {
    foreground.reshape(frame.layout.size);
    HWY_DYNAMIC_DISPATCH(learn_frame)(frame, adaptive::step_for(settings.background.adaptive, age),
                                      state_.get(), foreground);
  }

 private:
  hwy::AlignedFreeUniquePtr<std::int16_t[]> state_;
};

}  // namespace

std::size_t adaptive_bytes(Size size) {
  return FrameLayout{size}.luma_bytes() * sizeof(adaptive::Pixel);
}

std::unique_ptr<Background> make_adaptive(Size size) {
  return std::make_unique<Adaptive>(size);
}

}  // namespace ocelli::cpu
#endif
