#include "tests/pipeline/calibration/pretend_gpu.h"

#include <thread>

namespace ocelli::testing {

class PretendGpu::Session : public Decoder, DecodedPicture {
 public:
  explicit Session(PretendGpu& gpu) : gpu_(gpu) {}
  ~Session() override { gpu_.open_decoders_ -= open_ ? 1 : 0; }

  Memory memory() const override { return Memory::device; }
  void decode(const AccessUnit& unit, const PictureHandler& handler) override {
    if (!open_ && ++gpu_.open_decoders_ > gpu_.sessions_) {
      gpu_.refused_at_ = --gpu_.open_decoders_;
      throw Error(ErrorCode::resource_exhausted, "the driver refuses another decoder");
    }
    open_ = true;
    time_ = unit.time;
    size_ = unit.format->size;
    std::this_thread::sleep_for(std::chrono::microseconds(200));
    handler(*this);
  }
  void flush(const PictureHandler&) override {}

 private:
  FrameLayout layout() const override { return {size_}; }
  MediaTime time() const override { return time_; }
  void copy_to(MutableFrameView) const override {}

  PretendGpu& gpu_;
  bool open_ = false;
  Size size_;
  MediaTime time_{};
};

std::unique_ptr<Decoder> PretendGpu::make(const StreamFormat& /*format*/, bool /*shared*/) {
  return std::make_unique<Session>(*this);
}

void PretendGpu::submit(std::span<const FrameJob> jobs, Scope) {
  ++batches_;
  frames_ = jobs.size();
  timings_ = {};
  constexpr std::array work{1, 3, 2};  // by BackgroundModel
  for (const FrameJob& job : jobs) {
    const ModelShape& shape = job.model->shape();
    const auto pixels = static_cast<double>(shape.analysis().pixels());
    timings_.busy += Seconds(seconds_per_frame + seconds_per_pixel * pixels *
                                                     work.at(static_cast<std::size_t>(shape.background)));
    timings_.upload_bytes += job.frame.layout.bytes();
  }
  timings_[Stage::upload] = Seconds(static_cast<double>(timings_.upload_bytes) / link_bytes_per_second);
  std::this_thread::sleep_for(std::chrono::milliseconds(1));
}

}  // namespace ocelli::testing
