#include "pipeline/resources/mix.h"

#include <fmt/core.h>

namespace ocelli {
namespace {

constexpr int max_device_cameras = 1'000'000;  // ends the filling, whatever the costs

// Deals out the cameras of a mix so that any stretch has the mix's proportions. The order matters, since the
// first cameras of a device get private decoders.
class Dealer {
 public:
  Dealer(const Machine& machine, std::span<const CameraGroup> mix, double headroom)
      : allowance_(machine.allowance), mix_(mix), headroom_(headroom), dealt_(mix.size()) {
    for (const CameraGroup& group : mix) {
      claims_.push_back(machine.claim(group.workload));
      total_ += group.cameras;
    }
  }

  int total() const { return total_; }

  std::size_t next_group() const {
    const auto progress = [&](std::size_t i) { return (dealt_[i] + 0.5) / mix_[i].cameras; };
    std::size_t next = 0;
    for (std::size_t i = 1; i < mix_.size(); ++i) {
      if (progress(i) < progress(next)) next = i;
    }
    return next;
  }

  // Goes on from where the previous device stopped.
  MixFill fill(int most) {
    Budget budget = allowance_.with({});
    MixFill fill{.of_group = std::vector<int>(mix_.size())};
    while (fill.cameras < most) {
      const std::size_t group = next_group();
      const Claim& claim = claims_[group];
      if (const Room room = room_for(budget, claim, headroom_); room.cameras == 0) {
        fill.bottleneck = room.bottleneck;
        break;
      }
      const Way way = next_way(budget, claim);
      budget.used += way.demand;
      ++dealt_[group];
      ++fill.of_group[group];
      ++fill.cameras;
      if (way.route == DecodeRoute::software) ++fill.software;
      if (way.demand == claim.shared) ++fill.shared;
    }
    // Where cameras spill, more sessions would help, but what stops the next one is on the host.
    const Claim& refused = claims_[next_group()];
    if (fill.software > 0 && fill.bottleneck == Resource::decoder_sessions && refused.spill) {
      fill.bottleneck = room_for(budget, {*refused.spill}, headroom_).bottleneck;
    }
    fill.times = static_cast<double>(fill.cameras) / total_;
    fill.used = budget.used;
    return fill;
  }

 private:
  Allowance allowance_;
  std::span<const CameraGroup> mix_;
  double headroom_;
  std::vector<int> dealt_;
  std::vector<Claim> claims_;
  int total_ = 0;
};

}  // namespace

MixFill fill_device(const Machine& machine, std::span<const CameraGroup> mix, double headroom) {
  return Dealer(machine, mix, headroom).fill(max_device_cameras);
}

int devices_needed(const Machine& machine, std::span<const CameraGroup> mix, double headroom) {
  Dealer dealer(machine, mix, headroom);
  int devices = 0;
  for (int left = dealer.total(); left > 0; ++devices) {
    const MixFill fill = dealer.fill(left);
    if (fill.cameras == 0) {
      throw Error(ErrorCode::resource_exhausted,
                  fmt::format("not even one camera of {} fits {}: it needs more {} than there is",
                              to_string(mix[dealer.next_group()].workload.stream), machine.device.name,
                              to_string(fill.bottleneck)));
    }
    left -= fill.cameras;
  }
  return devices;
}

}  // namespace ocelli
