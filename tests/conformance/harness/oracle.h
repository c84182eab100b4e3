#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "tests/conformance/harness/difference.h"
#include "tests/conformance/harness/script.h"
#include "vision/adaptive_rule.h"
#include "vision/reference/robust.h"

namespace cv {
class BackgroundSubtractorMOG2;
}

namespace ocelli::testing {

// Follows one camera with OpenCV and the scalar references. Each stage starts from the device's own picture
// of the stage before, where that was asked for, so a fault is blamed on one stage only. A take with a filter
// must ask for `analysed`, and one with `mog2` for `mask`.
class Oracle {
 public:
  // What is wrong with the result of the camera's next take; empty if nothing is.
  std::string judge(const Take& take, const FrameResult& result);
  // `mog2` is floating point and is judged over the whole script, after its last take.
  std::string judge_mog2() const;

 private:
  BitPlane foreground(const Take& take, const Image& analysed);
  void tally_mog2(const BitPlane& got, const BitPlane& wanted);

  std::unique_ptr<Model> model_;
  std::vector<adaptive::Pixel> adaptive_;
  std::optional<reference::Robust> robust_;
  std::shared_ptr<cv::BackgroundSubtractorMOG2> mog2_;
  std::int64_t takes_ = 0;
  std::int64_t mog2_pixels_ = 0;
  std::int64_t mog2_differing_ = 0;
  std::string mog2_first_difference_;
};

}  // namespace ocelli::testing
