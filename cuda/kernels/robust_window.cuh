// The rules of the robust model index planes site by site. Run on device memory, each would load two bytes at
// a time and wait for every store. So a thread copies all planes around its four sites into registers, four
// sites a load, and runs the rules on that copy. Every index into it is a constant, so the compiler keeps
// only the loads that a rule uses.

#pragma once

#include "cuda/kernels/robust.h"
#include "cuda/kernels/work.cuh"

namespace ocelli::cuda {

// A thread's first site. In the padding of a row it may lie past the width.
struct Spot {
  const RobustTask* task;
  robust::Grid grid;
  int x;
  int y;

  __device__ explicit Spot(const Work<RobustTask>& work) {
    const Place place = locate(work, min(warp_unit(), work.units - 1));
    task = work.tasks + place.task;
    grid = task->grid;
    const int index = place.unit * warp_size + lane();
    x = index % task->threads_per_row() * RobustTask::thread_sites;
    y = warp_unit() < work.units ? index / task->threads_per_row() : grid.sites.height;
  }

  __device__ bool in_rows() const { return y < grid.sites.height; }
  // How many sites lie from here to the end of the row.
  __device__ int left_in_row() const { return grid.sites.width - x; }
  __device__ bool inside() const { return in_rows() && left_in_row() > 0; }
  __device__ int cell() const { return grid.cell_index(x, y); }
};

struct WindowShape {
  static constexpr int sites = RobustTask::thread_sites;
  static constexpr int pitch = 3 * sites;
  static constexpr int rows = 2 * robust::reach + 1;
  static_assert(robust::reach <= sites && robust::cell_side % sites == 0);

  static constexpr int index(int k) { return robust::reach * pitch + sites + k; }
  static constexpr robust::Site site(int k) {
    return {index(k), -1, -2, 1, 2, -pitch, -2 * pitch, pitch, 2 * pitch};
  }
};

// One plane at a spot, and if a rule looks at neighbours in it, around the spot.
template <typename T, bool around = false>
class PlaneWindow : WindowShape {
 public:
  // Turns `plane` to the copy, which unpack() fills. Rows repeat at the border.
  __device__ __forceinline__ void load(T*& plane, const Spot& spot) {
    own_ = reinterpret_cast<Run*>(plane + spot.grid.index(spot.x, spot.y));
    __builtin_assume(__isGlobal(own_));
    plane = values_;
    runs_[robust::reach][1] = *own_;
#pragma unroll
    for (int row = 0; row < (around ? rows : 0); ++row) {
      const int down = robust::within(row - robust::reach, -spot.y, spot.grid.sites.height - 1 - spot.y);
      const Run* middle = own_ + (row == robust::reach ? 0 : down) * (spot.grid.pitch / sites);
#pragma unroll
      for (int part = 0; part < 3; ++part) runs_[row][part] = middle[part - 1];
    }
  }

  // Sites are still packed here, since whatever a branch may change takes a register throughout.
  __device__ __forceinline__ void repeat_sides(const Spot& spot) {
#pragma unroll
    for (int row = 0; row < (around ? rows : 0); ++row) {
      auto& [left, middle, right] = runs_[row];
      const int inside = spot.left_in_row();
      if (spot.x == 0) left = repeated(middle, 0);
      middle = repeated_after(middle, inside);
      right = inside <= sites ? repeated(middle, sites - 1) : repeated_after(right, inside - sites);
    }
  }

  __device__ __forceinline__ void unpack() {
#pragma unroll
    for (int at = around ? 0 : index(0); at < (around ? rows * pitch : index(sites)); ++at)
      values_[at] = runs_[at / pitch][at % pitch / sites] >> (at % sites * bits);
  }

  // The thread's own sites.
  __device__ __forceinline__ void store() const {
    Run run = 0;
#pragma unroll
    for (int k = 0; k < sites; ++k)
      run |= Run{static_cast<std::make_unsigned_t<T>>(values_[index(k)])} << (k * bits);
    *own_ = run;
  }

 private:
  static constexpr int bits = 8 * sizeof(T);
  using Run = std::conditional_t<sizeof(T) == 1, std::uint32_t, std::uint64_t>;
  static_assert(sizeof(Run) == sites * sizeof(T));

  static __device__ __forceinline__ Run repeated(Run run, int site) {
    using Site = std::make_unsigned_t<T>;
    return static_cast<Site>(run >> (site * bits)) * (~Run{0} / static_cast<Site>(-1));
  }
  static __device__ __forceinline__ Run repeated_after(Run run, int kept) {
    if (kept >= sites) return run;
    const Run rest = ~Run{0} << (kept * bits);
    return (run & ~rest) | (repeated(run, kept - 1) & rest);
  }

  Run* own_;
  Run runs_[rows][3];
  T values_[rows * pitch];
};

// What the rules are given.
struct Planes {
  robust::State state;
  robust::Scratch scratch;
};

// The planes that a stage makes.
enum class Made { sample, judgement, verdict, learned };

// Every plane of sites at a spot that is inside its picture.
class Window : public WindowShape {
 public:
  // Returns planes that point at the copies. An object that pointed into itself could not live in registers.
  __device__ __forceinline__ Planes load(const Spot& spot) {
    Planes planes{spot.task->state, spot.task->scratch};
    for_each_plane(planes, [&](Made, auto& copy, auto*& plane) { copy.load(plane, spot); });
    if (spot.x == 0 || spot.left_in_row() < sites + robust::reach) {
      for_each_plane(planes, [&](Made, auto& copy, auto*) { copy.repeat_sides(spot); });
    }
    for_each_plane(planes, [&](Made, auto& copy, auto*) { copy.unpack(); });
    return planes;
  }

  __device__ __forceinline__ void store(Made made) {
    Planes unused{};
    for_each_plane(unused, [&](Made by, const auto& copy, auto*) {
      if (by == made) copy.store();
    });
  }

 private:
  static_assert(sizeof(Planes) == (26 + 4) * sizeof(void*),
                "besides the plan and three planes of cells, each plane needs its window here");

  template <typename Visit>
  __device__ __forceinline__ void for_each_plane(Planes& planes, Visit visit) {
    auto& [state, scratch] = planes;
#pragma unroll
    for (int pixel = 0; pixel < robust::site_pixels; ++pixel) {
      visit(Made::sample, frame_luma_[pixel], scratch.luma[pixel]);
      visit(Made::learned, luma_[pixel], state.luma[pixel]);
    }
    visit(Made::sample, frame_u_, scratch.u);
    visit(Made::sample, frame_v_, scratch.v);
    visit(Made::sample, seen_, scratch.seen);
    visit(Made::sample, expected_, scratch.expected);
    visit(Made::judgement, texture_change_, scratch.texture_change);
    visit(Made::judgement, colour_change_, scratch.colour_change);
    visit(Made::judgement, luma_limit_, scratch.luma_limit);
    visit(Made::judgement, evidence_, scratch.evidence);
    visit(Made::verdict, verdict_, state.verdict);
    visit(Made::learned, u_, state.u);
    visit(Made::learned, v_, state.v);
    visit(Made::learned, luma_noise_, state.luma_noise);
    visit(Made::learned, texture_noise_, state.texture_noise);
    visit(Made::learned, colour_noise_, state.colour_noise);
    visit(Made::learned, recent_, state.recent);
    visit(Made::learned, trust_, state.trust);
    visit(Made::learned, covered_, state.covered);
    visit(Made::learned, still_, state.still);
  }

  PlaneWindow<std::int16_t, true> seen_, expected_;
  PlaneWindow<std::uint8_t, true> evidence_, verdict_;
  PlaneWindow<std::uint8_t> frame_luma_[robust::site_pixels], frame_u_, frame_v_;
  PlaneWindow<std::int16_t> texture_change_, colour_change_, luma_limit_;
  PlaneWindow<std::int16_t> luma_[robust::site_pixels], u_, v_, luma_noise_, texture_noise_, colour_noise_,
      recent_;
  PlaneWindow<std::uint16_t> trust_, covered_, still_;
};

}  // namespace ocelli::cuda
