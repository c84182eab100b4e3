#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <utility>

#include "vision/time.h"

namespace ocelli {

// Tells the operator of work that fails again and again, without flooding the log. A cause is a warning when
// it first appears, and again each minute while it lasts; the rest is counted. One thread at a time.
class FailureLog {
 public:
  static constexpr std::chrono::minutes period{1};
  static constexpr std::size_t causes_per_period = 5;  // a cause may hold a number that differs each time

  // `failure` opens each line.
  explicit FailureLog(std::string failure) : failure_(std::move(failure)) {}

  void failed(const std::string& cause, Instant now);
  // Says so, if the last line was a warning.
  void succeeded();

 private:
  const std::string failure_;
  Instant period_end_;
  std::set<std::string> causes_;  // logged in this period
  std::int64_t unlogged_ = 0;
  bool warned_ = false;
};

}  // namespace ocelli
