#pragma once

#include <span>

#include "pipeline/engine/camera_load.h"
#include "vision/device_info.h"

namespace ocelli {

// How much of its device's time the detector may take, so that looks give way before frames do. Amounts are
// the detector's busy seconds in a second: cores on the CPU, and shares of a GPU. It reads no clock. One
// thread at a time.
class LookAllowance {
 public:
  // The detector cannot take more than `most`. The process may use `cores`.
  LookAllowance(DeviceKind kind, double most, double cores);

  // Call it at a steady interval, with the streaming cameras.
  void update(const DeviceLoad& device, std::span<const CameraLoad> cameras);
  double amount() const { return amount_; }
  // Frames were late in the latest interval, and looks have just given up time that may mend that.
  bool giving_way() const { return giving_way_; }

 private:
  bool frames_are_late(Seconds interval, std::span<const CameraLoad> cameras) const;

  const bool on_cpu_;
  const double most_;
  const double cores_;
  const double least_;
  double limit_;  // as late frames have shown it
  double amount_;
  double too_much_ = 0;  // what looks took when frames last began to be late
  bool giving_way_ = false;
};

// Spends an allowance: looks may start while there is credit, which accrues with time. One thread at a time.
class LookCredit {
 public:
  LookCredit(double allowance, Instant now) : allowance_(allowance), updated_(now) {}

  void allow(double allowance, Instant now);
  // Negative to give back what was charged in advance.
  void charge(Seconds busy, Instant now);
  // From when there is credit. It may lie in the past.
  Instant available() const;

 private:
  double allowance_;
  Instant updated_;
  Seconds credit_{};
};

}  // namespace ocelli
