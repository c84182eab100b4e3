#include "vision/reference/robust.h"

#include <algorithm>
#include <climits>

#include "vision/robust/decide.h"
#include "vision/robust/learn.h"
#include "vision/robust/plan.h"

namespace ocelli::reference {
namespace {

using namespace robust;

constexpr std::byte rubbish{0xa5};  // no rule may count on what memory held before

template <typename Visit>
void for_each(Size size, const Visit& visit) {
  for (int y = 0; y < size.height; ++y) {
    for (int x = 0; x < size.width; ++x) visit(x, y);
  }
}

Shift find_shift(FrameView frame, const State& state, const Grid& grid) {
  std::array<int, shift_count> misfits{};
  const int range = shift_range(*state.plan);
  const Size searched{2 * range, 2 * range};
  int guides = 0;
  for (int number = 0; number < probe_count; ++number) {
    const Probe probe = probe_at(state, grid, number);
    if (!probe.guides_shift()) continue;
    ++guides;
    for_each(searched, [&](int x, int y) {
      const Shift shift{x - range, y - range};
      misfits[candidate_of(shift)] += misfit(probe.contrast, frame_contrast(frame, probe, shift));
    });
  }
  int least = INT_MAX;
  for_each(searched, [&](int x, int y) {
    const Shift shift{x - range, y - range};
    least = std::min(least, shift_rank(shift, misfits[candidate_of(shift)], guides));
  });
  return choose_shift(least, misfits[unshifted_candidate], guides);
}

}  // namespace

Robust::Robust(Size size)
    : grid_(Grid::of(size)),
      state_(bytes_of<State>(grid_), rubbish),
      scratch_(bytes_of<Scratch>(grid_), rubbish) {}

// No stage reads of another site or cell what the same stage writes, so each may run in any order.
BitPlane Robust::learn(FrameView frame, const Step& step) {
  const Grid& grid = grid_;
  const auto state = carve<State>(grid, state_.data());
  const auto scratch = carve<Scratch>(grid, scratch_.data());
  BitPlane mask(grid.picture);
  if (step.first) {
    start_model(frame, state, grid);
    return mask;
  }

  const Plan plan = plan_frame(frame, state, grid, step, find_shift(frame, state, grid));
  *state.plan = plan;
  for_each(grid.sites, [&](int x, int y) {
    keep_sample(scratch, grid.index(x, y), sample_site(frame, state, plan, grid, x, y));
    predict_site(state, scratch, plan, grid.index(x, y));
  });
  std::fill_n(scratch.sums, grid.cells.pixels(), EdgeSums{});
  for_each(grid.sites, [&](int x, int y) {
    judge_site(state, scratch, step, step.limits_in(grid.cell_index(x, y)), plan, grid.site(x, y));
    scratch.sums[grid.cell_index(x, y)] += edge_sums(state, scratch, grid.site(x, y));
  });
  for_each(grid.cells, [&](int column, int row) { rule_cell(state, scratch, step, grid, column, row); });
  for_each(grid.sites, [&](int x, int y) {
    const CellRuling& ruling = scratch.rulings[grid.cell_index(x, y)];
    decide_site(state, scratch, grid.site(x, y), ruling.discount);
    revise_site(state, scratch, grid.index(x, y), ruling.palette);
  });
  for_each(grid.sites, [&](int x, int y) {
    learn_site(state, scratch, step, plan, grid.site(x, y), scratch.rulings[grid.cell_index(x, y)].patience);
  });
  for_each(grid.picture, [&](int x, int y) {
    if (is_foreground(state, grid, plan.shift, x, y)) mask.set(x, y);
  });
  return mask;
}

void start_model(FrameView frame, const State& state, const Grid& grid) {
  *state.plan = {};
  std::fill_n(state.ghost, grid.cells.pixels(), 0);
  for_each(grid.sites,
           [&](int x, int y) { first_sight(state, grid.index(x, y), read_site(frame, {}, x, y)); });
}

Plan plan_frame(FrameView frame, const State& state, const Grid& grid, const Step& step, Shift shift) {
  Tally tally{};
  for (int number = 0; number < probe_count; ++number)
    tally_probe(frame, state, grid, probe_at(state, grid, number), shift, tally, [](int& count) { ++count; });
  Medians medians{};
  std::ranges::transform(tally.histograms, tally.totals, medians.begin(), median_of);
  return make_plan(*state.plan, step, shift, tally, medians);
}

}  // namespace ocelli::reference
