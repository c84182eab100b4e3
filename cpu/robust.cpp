#include "vision/reference/robust.h"

#include <hwy/aligned_allocator.h>

#include <algorithm>
#include <climits>
#include <new>
#include <vector>

#include "cpu/background.h"
#include "vision/robust/decide.h"
#include "vision/robust/learn.h"
#include "vision/robust/plan.h"
#include "vision/robust/zone_limits.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/robust.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

// The compiler vectorises these loops over the shared rules, once for each instruction set. They run on to
// the end of a row's last vector, and find a site's neighbours in copies of the border beside each row.
// Arguments are taken by value, so that the compiler knows that no store changes them.
HWY_BEFORE_NAMESPACE();
namespace ocelli::cpu::HWY_NAMESPACE {

using namespace robust;

constexpr int max_row = max_picture_side / 2;

struct FloatDivide {
  int operator()(int dividend, int divisor) const {
    return static_cast<int>(static_cast<float>(dividend) / static_cast<float>(divisor));
  }
};

constexpr int padded_width(const Grid& grid) {
  return round_up(grid.sites.width, Grid::row_alignment);
}

template <typename Visit>
HWY_INLINE void for_each_site(const Grid& grid, int y, int begin, int end, const Visit& visit) {
  const Site first = grid.site(0, y);
#ifdef __clang__
#pragma clang loop vectorize(assume_safety)
#else
#pragma GCC ivdep
#endif
  for (int x = begin; x < end; ++x)
    visit(x, Site{first.index + x, -1, -2, 1, 2, first.up, first.far_up, first.down, first.far_down});
}

template <typename Visit>
HWY_INLINE void for_each_site(const Grid& grid, int y, const Visit& visit) {
  for_each_site(grid, y, 0, padded_width(grid), visit);
}

template <typename T>
void repeat_border(T* plane, const Grid& grid) {
  for (int y = 0; y < grid.sites.height; ++y) {
    T* row = plane + grid.index(0, y);
    std::fill_n(row - reach, reach, row[0]);
    std::fill_n(row + grid.sites.width, reach, row[grid.sites.width - 1]);
  }
}

HWY_NOINLINE HWY_FLATTEN Shift find_shift(const FrameView frame, const State state, const Grid grid) {
  std::array<std::uint16_t, shift_count> misfits{};
  const int range = shift_range(*state.plan);
  int guides = 0;
  for (int number = 0; number < probe_count; ++number) {
    const Probe probe = probe_at(state, grid, number);
    if (!probe.guides_shift()) continue;
    ++guides;
    for (int y = -range; y < range; ++y) {
      for (int left = -range; left < range; left += max_shift) {
#pragma GCC unroll 1
        for (int x = 0; x < max_shift; ++x) {
          const Shift shift{left + x, y};
          misfits[candidate_of(shift)] += misfit(probe.contrast, frame_contrast(frame, probe, shift));
        }
      }
    }
  }
  int least = INT_MAX;
  for (int y = -range; y < range; ++y) {
    for (int x = -range; x < range; ++x)
      least = lesser(least, shift_rank({x, y}, misfits[candidate_of({x, y})], guides));
  }
  return choose_shift(least, misfits[unshifted_candidate], guides);
}

HWY_NOINLINE HWY_FLATTEN void sample_sites(const FrameView frame, const State state, const Scratch scratch,
                                           const Plan plan, const Grid grid) {
  static const std::vector<std::uint8_t> gray_row(max_picture_side, neutral_chroma);
  // Sites from `begin` to `end` have all their pixels in the frame's rows.
  const int begin = std::min(ceil_div(std::max(-plan.shift.x, 0), 2), grid.sites.width);
  const int end = std::clamp((grid.picture.width - plan.shift.x) / 2, begin, grid.sites.width);
  for (int y = 0; y < grid.sites.height; ++y) {
    const int top = 2 * y + plan.shift.y;
    const int count = top >= 0 && top + 1 < grid.picture.height ? end - begin : 0;
    if (count > 0) {
      const int left = 2 * begin + plan.shift.x;
      const std::uint8_t* upper = frame.luma(top) + left;
      const std::uint8_t* lower = frame.luma(top + 1) + left;
      const std::uint8_t* chroma =
          frame.layout.format == PixelFormat::nv12 ? frame.chroma(top / 2) + (left & ~1) : gray_row.data();
      const int first = grid.index(begin, y);
#pragma GCC ivdep
      for (int x = 0; x < count; ++x) {
        keep_sample(scratch, first + x,
                    {{upper[2 * x], upper[2 * x + 1], lower[2 * x], lower[2 * x + 1]},
                     chroma[2 * x],
                     chroma[2 * x + 1]});
      }
    }
    const auto at_border = [&](int x) {
      keep_sample(scratch, grid.index(x, y), sample_site(frame, state, plan, grid, x, y));
    };
    for (int x = 0; x < begin; ++x) at_border(x);
    for (int x = begin + count; x < grid.sites.width; ++x) at_border(x);
    for_each_site(grid, y, [&](int, const Site& site) { predict_site(state, scratch, plan, site.index); });
  }
  repeat_border(scratch.seen, grid);
  repeat_border(scratch.expected, grid);
}

// In runs of cells that have the same limits. Without zones, a row is one run.
HWY_INLINE void judge_row(const State& state, const Scratch& scratch, const Step& step, const Plan& plan,
                          const Grid& grid, int y) {
  for (int begin = 0, end = 0; begin < grid.sites.width; begin = end) {
    const Limits limits = step.limits_in(grid.cell_index(begin, y));
    end = step.cell_limits != nullptr ? begin : grid.sites.width;
    while (end < grid.sites.width && step.limits_in(grid.cell_index(end, y)) == limits) end += cell_side;
    for_each_site(
        grid, y, begin, end < grid.sites.width ? end : padded_width(grid),
        [&](int, const Site& site) { judge_site(state, scratch, step, limits, plan, site, FloatDivide{}); });
  }
}

HWY_NOINLINE HWY_FLATTEN void judge_sites(const State state, const Scratch scratch, const Step step,
                                          const Plan plan, const Grid grid) {
  std::array<std::array<int, max_row>, 4> columns;
  for (int row = 0; row < grid.cells.height; ++row) {
    for (auto& sums : columns) std::fill_n(sums.begin(), padded_width(grid), 0);
    for (int y = row * cell_side; y < std::min((row + 1) * cell_side, grid.sites.height); ++y) {
      judge_row(state, scratch, step, plan, grid, y);
      for_each_site(grid, y, [&](int x, const Site& site) {
        const EdgeSums sums = edge_sums(state, scratch, site);
        columns[0][x] += sums.energy;
        columns[1][x] += sums.agreement;
        columns[2][x] += sums.seen;
        columns[3][x] += sums.remembered;
      });
    }
    for (int column = 0; column < grid.cells.width; ++column) {
      EdgeSums sums{};
      for (int x = column * cell_side; x < std::min((column + 1) * cell_side, grid.sites.width); ++x)
        sums += {columns[0][x], columns[1][x], columns[2][x], columns[3][x]};
      scratch.sums[row * grid.cells.width + column] = sums;
    }
  }
  repeat_border(scratch.evidence, grid);
}

// Calls `visit(site, value)` for every site, with one field of its cell's ruling.
template <typename Visit>
HWY_INLINE void for_each_ruled_site(const Scratch& scratch, const Grid& grid, int CellRuling::* field,
                                    const Visit& visit) {
  std::array<std::int16_t, max_row> values{};
  for (int y = 0; y < grid.sites.height; ++y) {
    for (int x = 0; y % cell_side == 0 && x < grid.sites.width; x += cell_side)
      std::fill_n(values.begin() + x, cell_side, scratch.rulings[grid.cell_index(x, y)].*field);
    for_each_site(grid, y, [&](int x, const Site& site) { visit(site, values[x]); });
  }
}

HWY_INLINE void revise_cell(const State& state, const Scratch& scratch, const Grid& grid, int left, int top) {
  const Palette palette = scratch.rulings[grid.cell_index(left, top)].palette;
  if (palette.empty()) return;
  for (int y = top; y < std::min(top + cell_side, grid.sites.height); ++y) {
    for_each_site(grid, y, left, left + cell_side,
                  [&](int, const Site& site) { revise_site(state, scratch, site.index, palette); });
  }
}

HWY_NOINLINE HWY_FLATTEN void decide_sites(const State state, const Scratch scratch, const Grid grid) {
  for_each_ruled_site(scratch, grid, &CellRuling::discount, [&](const Site& site, int discount) {
    decide_site(state, scratch, site, discount, FloatDivide{});
  });
  for (int top = 0; top < grid.sites.height; top += cell_side) {
    for (int left = 0; left < grid.sites.width; left += cell_side)
      revise_cell(state, scratch, grid, left, top);
  }
  repeat_border(state.verdict, grid);
}

HWY_NOINLINE HWY_FLATTEN void learn_sites(const State state, const Scratch scratch, const Step step,
                                          const Plan plan, const Grid grid) {
  for_each_ruled_site(scratch, grid, &CellRuling::patience, [&](const Site& site, int patience) {
    learn_site(state, scratch, step, plan, site, patience);
  });
}

// is_foreground() for every pixel.
HWY_NOINLINE HWY_FLATTEN void draw_mask(const State state, const Grid grid, Shift shift,
                                        MutableFrameView mask) {
  std::array<std::uint8_t, max_picture_side + 2 * max_shift> shifted{};
  std::uint8_t* pixels = shifted.data() + max_shift;
  const Size size = grid.picture;
  for (int frame_y = 0; frame_y < size.height; ++frame_y) {
    const int y = frame_y - shift.y;
    if (y < 0 || y >= size.height) {
      std::fill_n(mask.luma(frame_y), size.width, 0);
      continue;
    }
    const int left_bit = 2 << (y % 2 * 2);
    for_each_site(grid, y / 2, [&](int x, const Site& site) {
      pixels[2 * x] = state.verdict[site.index] & left_bit;
      pixels[2 * x + 1] = state.verdict[site.index] & (2 * left_bit);
    });
    std::fill_n(pixels + size.width, max_shift, 0);
    std::copy_n(pixels - shift.x, size.width, mask.luma(frame_y));
  }
}

void learn_robust(FrameView frame, const State& state, const Scratch& scratch, const Step& step,
                  const Grid& grid, MutableFrameView mask) {
  if (step.first) {
    reference::start_model(frame, state, grid);
    repeat_border(state.verdict, grid);
  } else {
    const Plan plan = reference::plan_frame(frame, state, grid, step, find_shift(frame, state, grid));
    *state.plan = plan;
    sample_sites(frame, state, scratch, plan, grid);
    judge_sites(state, scratch, step, plan, grid);
    for (int row = 0; row < grid.cells.height; ++row) {
      for (int column = 0; column < grid.cells.width; ++column)
        rule_cell(state, scratch, step, grid, column, row);
    }
    decide_sites(state, scratch, grid);
    learn_sites(state, scratch, step, plan, grid);
  }
  draw_mask(state, grid, state.plan->shift, mask);
}

}  // namespace ocelli::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ocelli::cpu {
namespace {

HWY_EXPORT(learn_robust);

using robust::bytes_of;
using robust::Grid;
using robust::Scratch;
using robust::State;

class Robust final : public Background {
 public:
  // Zeroed, so that the sites past the width, whose results nobody reads, start in range too.
  explicit Robust(Size size)
      : grid_(Grid::of(size)), block_(hwy::AllocateAligned<std::byte>(robust_bytes(size))) {
    if (!block_) throw std::bad_alloc();
    std::fill_n(block_.get(), robust_bytes(size), std::byte{});
  }

  void learn(FrameView frame, const AnalysisSettings& settings, const ModelAge& age, MutableFrameView scratch,
             Mask& foreground) override {
    zone_limits_.update(settings, grid_.picture);
    const std::span cells = zone_limits_.cells();
    const robust::Step step =
        robust::step_for(settings.background.robust, age, cells.empty() ? nullptr : cells.data());
    HWY_DYNAMIC_DISPATCH(learn_robust)(frame, robust::carve<State>(grid_, block_.get()),
                                       robust::carve<Scratch>(grid_, block_.get() + bytes_of<State>(grid_)),
                                       step, grid_, scratch);
    foreground.pack(scratch);
  }

 private:
  Grid grid_;
  hwy::AlignedFreeUniquePtr<std::byte[]> block_;
  robust::ZoneLimits zone_limits_;
};

}  // namespace

std::size_t robust_bytes(Size size) {
  return bytes_of<State>(Grid::of(size)) + bytes_of<Scratch>(Grid::of(size));
}

std::unique_ptr<Background> make_robust(Size size) {
  return std::make_unique<Robust>(size);
}

}  // namespace ocelli::cpu
#endif
