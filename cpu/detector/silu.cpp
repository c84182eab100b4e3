#include "cpu/detector/silu.h"

#include <algorithm>
#include <array>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/detector/silu.cpp"
#include <hwy/foreach_target.h>
// After the above, which compiles this file once for each instruction set.
#include <hwy/contrib/math/math-inl.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace ocelli::cpu::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

HWY_INLINE void silu_vector(const float* from, float* to) {
  constexpr float largest_exponent = 60;  // keeps clear of infinity, and of the slow numbers next to zero
  const hn::ScalableTag<float> d;
  const auto x = hn::LoadU(d, from);
  const auto exponent = hn::Clamp(hn::Neg(x), hn::Set(d, -largest_exponent), hn::Set(d, largest_exponent));
  hn::StoreU(hn::Div(x, hn::Add(hn::Set(d, 1), hn::Exp(d, exponent))), d, to);
}

void silu_all(const float* from, float* to, std::size_t count) {
  constexpr std::size_t lanes = hn::MaxLanes(hn::ScalableTag<float>());
  std::size_t done = 0;
  for (; done + lanes <= count; done += lanes) silu_vector(from + done, to + done);
  if (done == count) return;
  std::array<float, lanes> rest{};
  std::copy(from + done, from + count, rest.begin());
  silu_vector(rest.data(), rest.data());
  std::copy_n(rest.begin(), count - done, to + done);
}

}  // namespace ocelli::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ocelli::cpu {

HWY_EXPORT(silu_all);

void silu(std::span<const float> from, float* to) {
  HWY_DYNAMIC_DISPATCH(silu_all)(from.data(), to, from.size());
}

}  // namespace ocelli::cpu
#endif
