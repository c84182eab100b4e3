#include "pipeline/calibration/shared_host.h"

namespace ocelli {

void SharedHost::post(const void* device, const HostLoad& load) {
  const std::lock_guard lock(mutex_);
  loads_[device] = load;
}

void SharedHost::withdraw(const void* device) {
  const std::lock_guard lock(mutex_);
  loads_.erase(device);
}

HostLoad SharedHost::others(const void* device) const {
  const std::lock_guard lock(mutex_);
  HostLoad sum;
  for (const auto& [key, load] : loads_) {
    if (key == device) continue;
    sum.streaming_cameras += load.streaming_cameras;
    sum.committed += host_part(load.committed);
    sum.predicted.software_cores += load.predicted.software_cores;
    sum.predicted.streaming += host_part(load.predicted.streaming);
    sum.predicted.capture_cores += load.predicted.capture_cores;
    sum.predicted.simulator_cores += load.predicted.simulator_cores;
    sum.predicted.evidence_booked += load.predicted.evidence_booked;
    sum.look_cores += load.look_cores;
    sum.probing = sum.probing || load.probing;
  }
  return sum;
}

void SharedHost::set_idle(const Amounts& idle) {
  const std::lock_guard lock(mutex_);
  idle_ = idle;
}

Amounts SharedHost::idle() const {
  const std::lock_guard lock(mutex_);
  return idle_;
}

}  // namespace ocelli
