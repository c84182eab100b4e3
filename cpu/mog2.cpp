#include <opencv2/video/background_segm.hpp>

#include "cpu/background.h"
#include "cpu/mat.h"

namespace ocelli::cpu {
namespace {

constexpr std::size_t modes = 5;

class Mog2 final : public Background {
 public:
  void learn(FrameView frame, const AnalysisSettings& settings, const ModelAge& /*age*/,
             MutableFrameView scratch, Mask& foreground) override {
    configure(settings.background.mog2);
    model_->apply(luma_mat(frame), luma_mat(scratch));
    foreground.pack(scratch);
  }

 private:
  // None of these resets what has been learned.
  void configure(const Mog2Settings& settings) {
    model_->setHistory(settings.history);
    model_->setVarThreshold(settings.var_threshold);
    model_->setVarThresholdGen(settings.var_threshold_gen);
    model_->setBackgroundRatio(settings.background_ratio);
    model_->setVarInit(settings.var_init);
    model_->setVarMin(settings.var_min);
    model_->setVarMax(settings.var_max);
    model_->setComplexityReductionThreshold(settings.complexity_reduction);
    model_->setDetectShadows(settings.detect_shadows);
    model_->setShadowThreshold(settings.shadow_threshold);
    model_->setShadowValue(0);
  }

  cv::Ptr<cv::BackgroundSubtractorMOG2> model_ = cv::createBackgroundSubtractorMOG2();
};

}  // namespace

// A weight, a variance and a mean for each mode, and a count of the modes in use.
std::size_t mog2_bytes(Size size) {
  return size.pixels() * (modes * 3 * sizeof(float) + 1);
}

std::unique_ptr<Background> make_mog2() {
  return std::make_unique<Mog2>();
}

}  // namespace ocelli::cpu
