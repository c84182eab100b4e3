#include "pipeline/calibration/usage_window.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace ocelli {
namespace {

bool steady(const UsageSample& before, const UsageSample& now) {
  // Descriptors follow the number of cameras. CPU follows their kind, and also their rates, which wander. The
  // decoders' load changes as cameras move to software.
  const auto near = [](double was, double is, double share) { return std::abs(is - was) <= share * was; };
  const auto cores = [](const UsageSample& of) {
    return of.predicted[Resource::host_cpu] + of.software_cores;
  };
  return near(before.predicted[Resource::descriptors], now.predicted[Resource::descriptors], 0.05) &&
         near(cores(before), cores(now), 0.2) &&
         std::abs(now.predicted[Resource::decoder_throughput] -
                  before.predicted[Resource::decoder_throughput]) <= 0.05;
}

// Shed frames count as dropped. Damaged ones say nothing about load, and are left out.
struct FrameTally {
  double analysed = 0;
  double dropped = 0;
  double undecoded = 0;  // of those dropped

  void add(const FrameCounters& before, const CameraStatus& camera) {
    const FrameCounters& now = camera.frames;
    if (now.received < before.received) return;  // another camera has taken the id
    analysed += static_cast<double>(now.analysed - before.analysed);
    const auto shed = static_cast<double>(now.shed - before.shed);
    dropped += shed;
    // At a reduced rate, the pictures that nothing refers to are not decoded either.
    undecoded += shed * (camera.shed.level == ShedLevel::keyframes_only ? 1 : camera.disposable_share);
    for (std::size_t i = 0; i < now.dropped.size(); ++i) {
      const auto frames = static_cast<double>(now.dropped.at(i)) - static_cast<double>(before.dropped.at(i));
      if (static_cast<DropReason>(i) != DropReason::damaged) dropped += frames;
      if (static_cast<DropReason>(i) == DropReason::decode_queue) undecoded += frames;
    }
  }
  double share_without(double frames) const { return frames > 0 ? 1 - frames / (analysed + dropped) : 1; }
};

}  // namespace

std::optional<WindowUsage> UsageWindow::add(const UsageSample& sample,
                                            std::span<const RunningCamera> cameras) {
  std::optional<WindowUsage> usage;
  if (start_ && steady(*start_, sample)) {
    if (sample.decoder_load) decoder_loads_.push_back(*sample.decoder_load);
    if (sample.time - start_->time < length) return std::nullopt;
    usage = usage_until(sample, *start_, cameras);
  }
  start_ = sample;
  decoder_loads_.clear();
  frames_at_start_.clear();
  for (const auto& camera : cameras) frames_at_start_.emplace(camera.status.id, camera.status.frames);
  return usage;
}

WindowUsage UsageWindow::usage_until(const UsageSample& end, const UsageSample& start,
                                     std::span<const RunningCamera> cameras) const {
  const Seconds elapsed = end.time - start.time;
  Observation seen{
      .cameras = end.engine.streaming, .predicted = end.predicted, .exhausted = end.engine.exhausted};
  if (!decoder_loads_.empty()) {
    seen.measured[Resource::decoder_throughput] = std::reduce(decoder_loads_.begin(), decoder_loads_.end()) /
                                                  static_cast<double>(decoder_loads_.size());
  }
  seen.measured[Resource::gpu_time] = (end.engine.timings.busy - start.engine.timings.busy) / elapsed;
  seen.measured[Resource::gpu_memory] = end.gpu_bytes;
  seen.measured[Resource::host_cpu] = (end.host.cpu - start.host.cpu) / elapsed;
  seen.evidence_cores = (end.evidence_time - start.evidence_time) / elapsed;
  seen.measured[Resource::host_memory] = end.host.resident_bytes;
  seen.measured[Resource::descriptors] = end.host.descriptors;
  if (const auto batches = static_cast<double>(end.engine.batches - start.engine.batches); batches > 0) {
    seen.batch_fill = static_cast<double>(end.engine.frames - start.engine.frames) / batches / batch_frames_;
  }

  const auto rate = [&](std::uint64_t LookCounters::* count) {
    return static_cast<double>(end.engine.looks.*count - start.engine.looks.*count) / elapsed.count();
  };
  seen.looks = {.costs = model_.looks,
                .assumed_share = model_.busy_share,
                .asked = rate(&LookCounters::made) + rate(&LookCounters::missed),
                .made = rate(&LookCounters::made),
                .busy = (end.engine.look_time - start.engine.look_time) / elapsed};

  FrameTally all;
  FrameTally hardware;
  SoftwareUse software;
  for (const auto& camera : cameras) {
    const auto before = frames_at_start_.find(camera.status.id);
    if (before == frames_at_start_.end()) continue;
    all.add(before->second, camera.status);
    if (in_hardware(camera.status.route)) hardware.add(before->second, camera.status);
    // Another camera may have taken the id.
    seen.software_cores +=
        std::max(0.0, (camera.status.frames.software_time - before->second.software_time) / elapsed);
    if (const auto use = software_use(model_, before->second, camera.status)) {
      software.measured += use->measured;
      software.calibrated += use->calibrated;
    }
  }
  if (software.measured > Seconds::zero()) seen.software_ratio = software.measured / software.calibrated;
  seen.analysed_share = all.share_without(all.dropped);
  seen.decoded_share = hardware.share_without(hardware.undecoded);

  if (end.host.idle_cpu == Seconds::zero()) return {seen, std::nullopt};
  return {seen, (end.host.idle_cpu - start.host.idle_cpu) / elapsed};
}

}  // namespace ocelli
