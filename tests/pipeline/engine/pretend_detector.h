#pragma once

#include <atomic>
#include <functional>

#include "tests/pipeline/engine/hold.h"
#include "vision/detector.h"

namespace ocelli::testing {

// Sees a person who fills each region, at no cost but the one that it claims. Set it up before it is used.
class PretendDetector : public Detector {
 public:
  DetectorInfo claimed{.model = "pretend.onnx", .input = {64, 64}};
  Seconds per_call{};
  Seconds per_look{1e-4};
  std::function<void(std::span<const LookJob>)> before_detect = [](auto) {};
  Hold detecting;
  std::atomic<int> looks = 0;

  const DetectorInfo& info() const override { return claimed; }
  LookResults detect(std::span<const LookJob> jobs) override {
    detecting.pass();
    before_detect(jobs);
    LookResults results{.busy = per_call + per_look * jobs.size()};
    for (const LookJob& job : jobs)
      results.looks.push_back({{job.region, {ObjectClass::person, "person", 0.9F}}});
    looks += static_cast<int>(jobs.size());
    return results;
  }
};

}  // namespace ocelli::testing
