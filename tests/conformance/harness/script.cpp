#include "tests/conformance/harness/script.h"

#include <fmt/core.h>

#include <algorithm>
#include <deque>
#include <random>
#include <stdexcept>

namespace ocelli::testing {
namespace {

ModelShape shape_of(const Take& take) {
  return ModelShape::of(take.frame->layout().size, take.settings);
}

class Player {
 public:
  Player(Device& device, const ResultHandler& handler) : device_(device), handler_(handler) {}

  // After a failure, frames and models must still outlive their batches.
  ~Player() {
    try {
      for (std::size_t i = 0; i < in_flight_.size(); ++i) device_.analyzer().collect(result_);
    } catch (const Error& error) {
      fmt::print(stderr, "while abandoning batches: {}\n", error.what());
    }
  }

  void add(Model& model, const Take& take, std::size_t camera, std::size_t number) {
    const BatchLimits limits = device_.analyzer().limits();
    const std::int64_t pixels = batch_pixels(model.shape());
    if (std::ssize(open_.jobs) == limits.frames || open_.pixels + pixels > limits.pixels ||
        open_.scope != take.scope) {
      submit();
    }
    FrameSlot slot = acquire(take.frame->layout());
    copy_frame(take.frame->view(), slot.view());
    spoil_padding(slot.view());
    open_.jobs.push_back({&model, &take.settings, slot.view(), take.time, take.pictures, take.block_stats});
    open_.slots.push_back(std::move(slot));
    open_.takes.emplace_back(camera, number);
    open_.pixels += pixels;
    open_.scope = take.scope;
  }

  void submit() {
    if (open_.jobs.empty()) return;
    if (std::ssize(in_flight_) == device_.analyzer().limits().in_flight) collect();
    device_.analyzer().submit(open_.jobs, open_.scope);
    in_flight_.push_back(std::exchange(open_, {}));
  }

  void drain() {
    submit();
    while (!in_flight_.empty()) collect();
  }

 private:
  struct Batch {
    std::vector<FrameJob> jobs;
    std::vector<FrameSlot> slots;
    std::vector<std::pair<std::size_t, std::size_t>> takes;
    std::int64_t pixels = 0;
    Scope scope = Scope::whole_analysis;
  };

  FrameSlot acquire(FrameLayout layout) {
    FrameRing& ring = device_.ring(Memory::host);
    if (auto slot = ring.try_acquire(layout)) return std::move(*slot);
    drain();
    return ring.acquire(layout);
  }

  void spoil_padding(MutableFrameView frame) {
    const auto spoil = [&](std::uint8_t* row, int used) {
      std::generate(row + used, row + frame.layout.pitch_bytes(),
                    [&] { return static_cast<std::uint8_t>(random_()); });
    };
    const Size chroma = frame.layout.chroma_size();
    for (int y = 0; y < frame.layout.size.height; ++y) spoil(frame.luma(y), frame.layout.size.width);
    for (int y = 0; y < chroma.height; ++y) spoil(frame.chroma(y), 2 * chroma.width);
  }

  void collect() {
    const Batch batch = std::move(in_flight_.front());
    in_flight_.pop_front();
    device_.analyzer().collect(result_);
    if (result_.frames.size() != batch.jobs.size()) {
      throw std::logic_error(
          fmt::format("{} results for {} frames", result_.frames.size(), batch.jobs.size()));
    }
    for (std::size_t i = 0; i < batch.takes.size(); ++i) {
      handler_(batch.takes[i].first, batch.takes[i].second, result_.frames[i]);
    }
  }

  Device& device_;
  const ResultHandler& handler_;
  Batch open_;
  std::deque<Batch> in_flight_;
  BatchResult result_;  // reused, so that anything a device fails to reset shows
  std::minstd_rand random_;
};

}  // namespace

AnalysisSettings bare_settings() {
  return {.max_side = 0,
          .background = {BackgroundModel::adaptive},
          .morphology = {0, 0},
          .motion = {.min_size = 0}};
}

Script script(const std::string& name, const std::vector<Frame>& frames, const AnalysisSettings& settings,
              PictureRequest pictures) {
  const Size size = frames.front()->layout().size;
  Script made{fmt::format("{} at {}x{}", name, size.width, size.height), {}};
  for (const Frame& frame : frames) {
    made.takes.push_back({frame, settings, frame_interval * std::ssize(made.takes), pictures});
  }
  return made;
}

void play(Device& device, const std::vector<Script>& scripts, const ResultHandler& handler) {
  std::vector<std::unique_ptr<Model>> models;
  std::size_t longest = 0;
  for (const Script& one : scripts) {
    const ModelShape shape = shape_of(one.takes.front());
    for (const Take& take : one.takes) {
      validate(take.settings);
      device.analyzer().check(take.settings);
      if (shape_of(take) != shape) throw std::logic_error(one.name + " changes its model's shape");
    }
    models.push_back(device.analyzer().create_model(shape));
    longest = std::max(longest, one.takes.size());
  }
  Player player(device, handler);
  for (std::size_t number = 0; number < longest; ++number) {
    for (std::size_t camera = 0; camera < scripts.size(); ++camera) {
      const std::vector<Take>& takes = scripts[camera].takes;
      if (number < takes.size()) player.add(*models[camera], takes[number], camera, number);
    }
    player.submit();
  }
  player.drain();
}

}  // namespace ocelli::testing
