#include "pipeline/calibration/camera_sample.h"

#include <algorithm>
#include <mutex>
#include <optional>
#include <thread>

#include "pipeline/capture/capture.h"
#include "pipeline/media/codec_traits.h"
#include "vision/error.h"

namespace ocelli {
namespace {

constexpr std::size_t max_sample_bytes = std::size_t{1} << 30;

class Recorder : public CaptureListener {
 public:
  explicit Recorder(Seconds length) : length_(length) {}

  void on_state(CameraState state, const std::string& reason) override {
    if (state == CameraState::connecting || delivers_frames(state)) return;
    fail(state == CameraState::auth_failed ? ErrorCode::permission_denied : ErrorCode::unavailable, reason);
  }
  void on_damaged_access_unit() override {}

  void on_access_unit(AccessUnit unit) override {
    if (unit.format->codec == Codec::other) {
      return fail(ErrorCode::unsupported,
                  "it sends none of " + codec_titles("and") + "; measure a clip of it instead");
    }
    // The capture may own few buffers.
    const auto bytes = std::make_shared<std::vector<std::uint8_t>>(unit.bytes.begin(), unit.bytes.end());
    unit.bytes = *bytes;
    unit.owner = bytes;
    const std::lock_guard lock(mutex_);
    if (done_ >= 1) return;
    if (!units_.empty() && *unit.format != *units_.front().format) units_.clear();
    units_.push_back(std::move(unit));
    bytes_ += bytes->size();
    done_ = bytes_ > max_sample_bytes ? 1 : (units_.back().arrival - units_.front().arrival) / length_;
  }

  double done() const {
    const std::lock_guard lock(mutex_);
    if (failure_ && done_ < 1) throw Error(*failure_);
    return done_;
  }

  // Once the capture is gone.
  std::vector<AccessUnit> take() { return std::move(units_); }

 private:
  void fail(ErrorCode code, const std::string& reason) {
    const std::lock_guard lock(mutex_);
    if (!failure_) failure_.emplace(code, "cannot record the camera: " + reason);
  }

  const Seconds length_;
  mutable std::mutex mutex_;  // nothing is locked under it
  std::vector<AccessUnit> units_;
  std::size_t bytes_ = 0;
  double done_ = 0;
  std::optional<Error> failure_;
};

}  // namespace

std::vector<AccessUnit> record_sample(const Source& source, Seconds length,
                                      const std::function<void(double)>& on_progress) {
  Recorder recorder(length);
  {
    CaptureSupervisor supervisor;
    const auto capture = supervisor.open(split_credentials(source), recorder);
    while (recorder.done() < 1) {
      if (on_progress) on_progress(std::min(recorder.done(), 1.0));
      std::this_thread::sleep_for(std::chrono::milliseconds(100));
    }
  }
  std::vector<AccessUnit> units = recorder.take();
  // Whole groups of pictures, so that keyframes have their true share in the loop.
  const auto last =
      std::find_if(units.rbegin(), units.rend() - 1, [](const auto& unit) { return unit.keyframe; });
  if (last != units.rend() - 1) units.erase(last.base() - 1, units.end());
  return units;
}

}  // namespace ocelli
