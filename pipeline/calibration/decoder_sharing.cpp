#include "pipeline/calibration/decoder_sharing.h"

#include <spdlog/spdlog.h>

#include <vector>

#include "pipeline/calibration/samples.h"

namespace ocelli {

SharingChecks check_sharing(Device& device, const Calibration& calibration) {
  SharingChecks checks;
  for (const Codec codec : {Codec::h264, Codec::h265}) {
    if (!costs_of(calibration.hardware, codec)) continue;
    // Two different clips, so that a picture that is predicted from the wrong stream's shows.
    const auto passes = [&](SampleVariant beside_plain, const char* streams) {
      try {
        const std::vector clips{calibration_sample(codec, small_sample, beside_plain),
                                calibration_sample(codec, small_sample)};
        device.decoders().check_sharing(clips);
        return true;
      } catch (const Error& error) {
        if (error.code() == ErrorCode::device_failed) throw;
        spdlog::warn("{} streams{} will not share decoders: {}", to_string(codec), streams, error.what());
        checks.failures.at(cost_index(codec)) = error.what();
        return false;
      }
    };
    SharedKinds& passed = checks.passed.at(cost_index(codec));
    passed.plain = passes(SampleVariant::rich, "");
    // H.264 with B-frames never shares.
    passed.others =
        passed.plain && passes(codec == Codec::h264 ? SampleVariant::referenced : SampleVariant::reordered,
                               " with further reference frames");
  }
  return checks;
}

}  // namespace ocelli
