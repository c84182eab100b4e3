#include "cpu/detector/detector.h"

#include <fmt/core.h>

#include "cpu/detector/dnn_engine.h"
#include "vision/cpu_time.h"
#include "vision/error.h"
#include "vision/lender.h"
#include "vision/network/candidates.h"

namespace ocelli::cpu {
namespace {

// Fills the three planes of one place in the cells.
void cut(const LookJob& job, const Letterbox& letterbox, const BitPlane& hidden, const Network& network,
         Focus::Place place, float* planes) {
  const Size cells = network.layers.front().size;
  const int side = network.focus.side;
  std::fill_n(planes, 3 * cells.pixels(), padding_level);
  for (int y = place.y; y < letterbox.content().height; y += side) {
    const Taps row = letterbox.row(y);
    float* cell = planes + static_cast<std::ptrdiff_t>(y / side) * cells.width;
    for (int x = place.x; x < letterbox.content().width; x += side, ++cell) {
      if (!hidden.empty() && hidden.get(x, y)) continue;
      const Bgr colour = sample_bgr(job.frame.data, job.frame.layout, letterbox.column(x), row);
      for (int i = 0; i < 3; ++i) cell[i * cells.pixels()] = static_cast<float>(colour[i]);
    }
  }
}

void add_candidates(int head, std::span<const cv::Mat> outputs, std::vector<Candidate>& candidates) {
  const auto* box = outputs[0].ptr<float>();
  const auto* objectness = outputs[1].ptr<float>();
  const auto* labels = outputs[2].ptr<float>();
  const auto cells = static_cast<std::ptrdiff_t>(outputs[1].total());
  for (int cell = 0; cell < cells; ++cell) {
    if (objectness[cell] < min_detection_confidence) continue;
    Candidate best{.head = head, .cell = cell};
    for (int label = 0; label < outputs[2].size[1]; ++label) {
      const float confidence = objectness[cell] * labels[label * cells + cell];
      if (confidence > best.confidence) std::tie(best.label, best.confidence) = std::pair(label, confidence);
    }
    for (int i = 0; i < 4; ++i) best.box[i] = box[i * cells + cell];
    if (best.confidence >= min_detection_confidence) candidates.push_back(best);
  }
}

class CpuDetector final : public Detector {
 public:
  CpuDetector(std::shared_ptr<const Network> network, int threads)
      : network_(std::move(network)),
        info_{.model = network_->name, .input = network_->input, .batch = 1, .in_flight = threads} {
    for (int i = 0; i < threads; ++i) engines_.add(std::make_unique<DnnEngine>(*network_));
  }

  const DetectorInfo& info() const override { return info_; }

  LookResults detect(std::span<const LookJob> jobs) override {
    const auto engine = engines_.borrow();
    const Seconds start = cpu_time_of(CLOCK_THREAD_CPUTIME_ID);
    LookResults results;
    try {
      for (const LookJob& job : jobs) results.looks.push_back(look(job, *engine));
    } catch (const cv::Exception& error) {
      throw Error(ErrorCode::unsupported,
                  fmt::format("the model {} cannot be run: {}", info_.model, error.err));
    }
    results.busy = cpu_time_of(CLOCK_THREAD_CPUTIME_ID) - start;
    return results;
  }

 private:
  std::vector<Detection> look(const LookJob& job, DnnEngine& engine) const {
    const Letterbox letterbox(job, info_.input);
    const BitPlane hidden = hidden_in_input(job, letterbox, info_.input);
    float* planes = engine.input();
    for (const Focus::Place place : network_->focus.places) {
      cut(job, letterbox, hidden, *network_, place, planes);
      planes += 3 * network_->layers.front().size.pixels();
    }
    std::span<const cv::Mat> outputs = engine.run();
    std::vector<Candidate> candidates;
    for (int head = 0; !outputs.empty(); ++head, outputs = outputs.subspan(3))
      add_candidates(head, outputs, candidates);
    return suppress(candidates, *network_, letterbox);
  }

  const std::shared_ptr<const Network> network_;
  const DetectorInfo info_;
  Lender<DnnEngine> engines_;
};

}  // namespace

std::unique_ptr<Detector> open_detector(std::shared_ptr<const Network> network, int threads) {
  auto detector = std::make_unique<CpuDetector>(std::move(network), threads);
  // What OpenCV cannot run is refused now, and not when something first moves.
  const Image blank({.size = {2, 2}});
  const LookJob job{.frame = blank.view(), .region = {0, 0, 2, 2}};
  detector->detect({&job, 1});
  return detector;
}

}  // namespace ocelli::cpu
