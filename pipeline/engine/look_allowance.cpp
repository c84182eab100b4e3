#include "pipeline/engine/look_allowance.h"

#include <algorithm>
#include <utility>

namespace ocelli {
namespace {

// Of the cores. Fuller than this, frames begin to queue. A low priority for the detector's threads is not
// enough, since a cgroup's quota is spent by whichever thread runs first.
constexpr double fullest_share = 0.9;
// Of the device, so that even in a lasting overload some new tracks get their class.
constexpr double least_share = 0.02;
constexpr double late_share = 0.02;
// The cut is deep, so that frames have caught up before the load shedder would act.
constexpr double kept_share = 0.25;
// In each interval. Growth is slow around the amount at which frames were last late, so that it is seldom
// tried again.
constexpr double regrowth = 1.25;
constexpr double wary_regrowth = 1.02;
constexpr double wary_from = 0.7;
constexpr double wary_to = 1.2;
// Credit for a burst: what accrues in this time.
constexpr Seconds longest_saving{0.25};

}  // namespace

LookAllowance::LookAllowance(DeviceKind kind, double most, double cores)
    : on_cpu_(kind == DeviceKind::cpu),
      most_(most),
      cores_(cores),
      least_(std::min(most, least_share * (on_cpu_ ? cores : 1))),
      limit_(most),
      amount_(on_cpu_ ? std::min(most, cores / 2) : most) {}

bool LookAllowance::frames_are_late(Seconds interval, std::span<const CameraLoad> cameras) const {
  int frames = 0;
  int late = 0;
  const auto add = [&](const StageLoad& stage) {
    frames += stage.served + stage.dropped;
    late += stage.served - stage.prompt + stage.dropped;
  };
  for (const CameraLoad& camera : cameras) {
    if (camera.opening) continue;
    add(camera.analysis);
    // Looks on a GPU take nothing from decoding.
    if (on_cpu_ && camera.decoding < own_limit_share * interval) add(camera.decode);
  }
  return late > late_share * frames;
}

void LookAllowance::update(const DeviceLoad& device, std::span<const CameraLoad> cameras) {
  // In a rush frames are late whatever looks do.
  const bool late = !device.rush && frames_are_late(device.interval, cameras);
  const double taken = std::min(device.looking, amount_);
  const bool gave_way = std::exchange(giving_way_, late && taken > least_);
  if (giving_way_ && !gave_way) too_much_ = taken;
  if (giving_way_) limit_ = std::max(least_, kept_share * taken);
  const bool wary = limit_ > wary_from * too_much_ && limit_ < wary_to * too_much_;
  if (!late) limit_ = std::min(most_, (wary ? wary_regrowth : regrowth) * limit_);
  // A GPU takes turns between the kernels of looks and of analysis, and how busy either keeps it says little
  // of what is left: their times overlap, and batches grow as it fills.
  const double left_over =
      on_cpu_ ? fullest_share * cores_ - std::max(0.0, device.process_cores - device.looking) : most_;
  amount_ = std::max(least_, std::min(limit_, left_over));
}

void LookCredit::allow(double allowance, Instant now) {
  charge({}, now);
  allowance_ = allowance;
}

void LookCredit::charge(Seconds busy, Instant now) {
  credit_ = std::min(credit_ + allowance_ * Seconds(now - updated_), allowance_ * longest_saving) - busy;
  updated_ = now;
}

Instant LookCredit::available() const {
  return updated_ - std::chrono::duration_cast<Instant::duration>(credit_ / allowance_);
}

}  // namespace ocelli
