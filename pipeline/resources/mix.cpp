#include "pipeline/resources/mix.h"

#include <fmt/core.h>

#include <cmath>

#include "pipeline/media/profile.h"

namespace ocelli {
namespace {

constexpr int max_device_cameras = 1'000'000;  // ends the filling, whatever the costs

// Hands out the cameras of a mix so that any stretch has the mix's proportions.
class MixFiller {
 public:
  MixFiller(const Machine& machine, std::span<const CameraGroup> mix, double headroom)
      : limits_(machine.limits.with_headroom(headroom)), mix_(mix), placed_(mix.size()) {
    for (const CameraGroup& group : mix) {
      costs_.push_back(machine.costs.require_costs(group.workload));
      total_ += group.cameras;
    }
  }

  int total() const { return total_; }

  std::size_t next_group() const {
    const auto progress = [&](std::size_t i) { return (placed_[i] + 0.5) / mix_[i].cameras; };
    std::size_t next = 0;
    for (std::size_t i = 1; i < mix_.size(); ++i) {
      if (progress(i) < progress(next)) next = i;
    }
    return next;
  }

  // Goes on from where the previous device stopped.
  MixFill fill(int most) {
    ResourcePool pool(limits_);
    MixFill fill{.of_group = std::vector<int>(mix_.size())};
    for (; fill.cameras < most; ++fill.cameras) {
      const std::size_t group = next_group();
      const CameraCost& cost = costs_[group];
      if (!pool.fits(cost)) {
        fill.bottleneck = pool.room_for(cost).bottleneck;
        break;
      }
      pool.reserve(pool.next(cost));
      ++placed_[group];
      ++fill.of_group[group];
    }
    const SettledPool settled = pool.settled();
    fill.software = settled.software;
    fill.shared = static_cast<int>(std::lround(settled.shared));
    fill.times = static_cast<double>(fill.cameras) / total_;
    for (const Resource resource : all_resources) fill.used[resource] = pool.used(resource);
    return fill;
  }

 private:
  ResourceLimits limits_;
  std::span<const CameraGroup> mix_;
  std::vector<int> placed_;
  std::vector<CameraCost> costs_;
  int total_ = 0;
};

}  // namespace

MixFill fill_device(const Machine& machine, std::span<const CameraGroup> mix, double headroom) {
  return MixFiller(machine, mix, headroom).fill(max_device_cameras);
}

std::vector<DecoderPlan> plan_decoders(const Machine& machine, const Workload& workload, int cameras) {
  const CameraCost cost = machine.costs.require_costs(workload);
  ResourcePool pool(machine.limits);
  for (int i = 0; i < cameras; ++i) pool.reserve(pool.next(cost));
  const int software = cost.may_spill() ? pool.settled().software : 0;
  // A service knows of all its cameras before it opens a decoder for one.
  const bool shared = cost.hardware && pool.settled().shared > 0;
  std::vector<DecoderPlan> plans(cameras - software, {workload.decoder, shared});
  plans.resize(cameras, {DecoderChoice::software});
  return plans;
}

int devices_needed(const Machine& machine, std::span<const CameraGroup> mix, double headroom) {
  MixFiller filler(machine, mix, headroom);
  int devices = 0;
  for (int left = filler.total(); left > 0; ++devices) {
    const MixFill fill = filler.fill(left);
    if (fill.cameras == 0) {
      throw Error(ErrorCode::resource_exhausted,
                  fmt::format("not even one camera of {} fits {}: it needs more {} than there is",
                              to_string(mix[filler.next_group()].workload.stream), machine.device.name,
                              to_string(fill.bottleneck)));
    }
    left -= fill.cameras;
  }
  return devices;
}

}  // namespace ocelli
