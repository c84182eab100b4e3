#include "pipeline/decode/probe.h"

#include <thread>

#include "pipeline/capture/camera_link.h"
#include "pipeline/decode/software_decoder.h"
#include "vision/error.h"

namespace ocelli {
namespace {

constexpr Seconds shortest_watch{3};
constexpr Seconds longest_wait_for_keyframe{120};
constexpr Seconds opening_burst{0.5};  // in which cameras send what they had kept, faster than its rate

class Observer final : public CaptureListener {
 public:
  void on_state(CameraState, const std::string&) override {}

  void on_damaged_access_unit() override {
    const std::lock_guard lock(mutex_);
    ++probe_.damaged_units;
  }

  void on_access_unit(AccessUnit unit) override {
    const std::lock_guard lock(mutex_);
    if (!keyframe_) probe_.first_keyframe = unit.arrival - start_;
    probe_.watched = unit.arrival - start_ - probe_.first_keyframe;
    if (counted_from_) {
      const double seconds = Seconds(unit.arrival - *counted_from_).count();
      bytes_ += unit.bytes.size();
      probe_.fps = ++units_ / seconds;
      probe_.bits_per_second = 8 * static_cast<double>(bytes_) / seconds;
    } else if (probe_.watched >= opening_burst) {
      counted_from_ = unit.arrival;
    }
    probe_.b_frames |= unit.b_frame;
    if (!unit.keyframe) return;
    if (keyframe_ && unit.time > keyframe_->time) probe_.keyframe_interval = unit.time - keyframe_->time;
    probe_.format = *unit.format;
    keyframe_ = std::move(unit);
  }

  bool has_enough(Seconds longest) const {
    const std::lock_guard lock(mutex_);
    return probe_.watched >= longest || (probe_.watched >= shortest_watch && probe_.keyframe_interval);
  }

  // Once the camera is closed.
  Probe finish(std::optional<Failure> failure) {
    probe_.failure = std::move(failure);
    try {
      if (keyframe_) decode(*keyframe_);
    } catch (const Error& error) {
      probe_.failure = {CameraState::offline, std::string("cannot decode: ") + error.what(),
                        error.code() == ErrorCode::unsupported ? Cause::unsupported_codec : Cause::other};
    }
    return std::move(probe_);
  }

 private:
  void decode(const AccessUnit& keyframe) {
    const auto keep = [&](const DecodedPicture& picture) {
      picture.copy_to(probe_.picture.emplace(picture.layout()).view());
    };
    const auto decoder = open_software_decoder(*keyframe.format);
    decoder->decode(keyframe, keep);
    decoder->flush(keep);
    if (!probe_.picture) throw Error(ErrorCode::damaged, "a keyframe gave no picture");
  }

  const Instant start_ = std::chrono::steady_clock::now();
  mutable std::mutex mutex_;  // taken last
  Probe probe_;
  std::optional<AccessUnit> keyframe_;  // the latest
  std::optional<Instant> counted_from_;
  int units_ = 0;
  std::size_t bytes_ = 0;
};

}  // namespace

Probe probe_camera(const Source& source, Seconds longest, const CaptureOptions& options) {
  using Chore = CameraLink::Chore;
  Observer observer;
  LoginLimiter logins;
  CaptureOptions hurried = options;
  hurried.keyframe_timeout = std::min(options.keyframe_timeout, longest_wait_for_keyframe);
  CameraLink link(source, hurried, logins, observer);
  for (Chore chore{}; chore != Chore::forget;) {
    link.perform(chore);
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
    if (link.failure() || observer.has_enough(longest)) link.close();
    chore = link.next_chore(std::chrono::steady_clock::now(), true);
  }
  return observer.finish(link.failure());
}

}  // namespace ocelli
