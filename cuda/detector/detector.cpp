#include "cuda/detector/detector.h"

#include <mutex>

#include "cuda/detector/library_engine.h"
#include "cuda/runtime/memory.h"
#include "vision/error.h"
#include "vision/lender.h"

namespace ocelli::cuda {
namespace {

// One call's results are sorted out on the host while the next runs.
constexpr int calls_in_flight = 2;

int cells_of(const Network& network) {
  std::int64_t cells = 0;
  for (const Head& head : network.heads) cells += network.layers[head.box].size.pixels();
  return static_cast<int>(cells);
}

// What a call has to itself. The engine's tensors are shared, as the stream runs calls one after another.
struct Call {
  Call(std::size_t looks, int cells, std::size_t hidden_words)
      : hidden(looks * hidden_words), candidates(looks * cells) {}

  PinnedBuffer<std::uint32_t> hidden;
  PinnedBuffer<Candidate> candidates;
  PinnedBuffer<int> counts{max_batch_looks};
  Event started;
  Event finished{Event::Use::waiting};
};

class GpuDetector final : public Detector {
 public:
  GpuDetector(const Gpu& gpu, std::shared_ptr<const Network> network, const Tuning& tuning)
      : gpu_(gpu),
        network_(std::move(network)),
        engine_(open_library_engine(*network_, stream_, tuning)),
        heads_(engine_->heads()),
        info_{network_->name, network_->input, engine_->batch(), calls_in_flight},
        cells_(cells_of(*network_)),
        hidden_words_(BitPlane(info_.input).words().size()),
        hidden_(info_.batch * hidden_words_) {
    stream_.clear(counts_.data(), counts_.span().size_bytes());
    for (int i = 0; i < calls_in_flight; ++i)
      calls_.add(std::make_unique<Call>(info_.batch, cells_, hidden_words_));
  }

  const DetectorInfo& info() const override { return info_; }

  LookResults detect(std::span<const LookJob> jobs) override {
    if (jobs.empty()) return {};
    if (std::ssize(jobs) > info_.batch) throw Error(ErrorCode::internal, "too many looks for one batch");
    gpu_.use();
    const auto call = calls_.borrow();
    CutTask task{.to = engine_->input(),
                 .side = network_->focus.side,
                 .place_count = static_cast<int>(network_->focus.places.size())};
    std::ranges::copy(network_->focus.places, task.places.begin());
    std::size_t words = 0;
    for (const LookJob& job : jobs) task.cuts[task.looks++] = prepare(job, *call, words);
    launch(task, *call, words);

    call->finished.wait();
    LookResults results{.busy = call->finished.since(call->started)};
    for (int look = 0; look < task.looks; ++look) {
      const auto found =
          call->candidates.span().subspan(std::size_t{1} * look * cells_, call->counts.data()[look]);
      results.looks.push_back(suppress(found, *network_, task.cuts[look].letterbox));
    }
    return results;
  }

 private:
  // Adds what it hides to the call's `words` of that. A frame in the host's ring is pinned, and a look reads
  // little of it, so it is read where it lies.
  Cut prepare(const LookJob& job, const Call& call, std::size_t& words) const {
    Cut cut{job.frame.data, job.frame.layout, Letterbox(job, info_.input)};
    const BitPlane hidden = hidden_in_input(job, cut.letterbox, info_.input);
    if (hidden.empty()) return cut;
    std::ranges::copy(hidden.words(), call.hidden.data() + words);
    cut.hidden = hidden_.data() + words;
    words += hidden_words_;
    return cut;
  }

  void launch(const CutTask& task, const Call& call, std::size_t words) {
    const std::lock_guard lock(mutex_);
    if (words > 0) stream_.copy(hidden_.data(), call.hidden.data(), words * sizeof(std::uint32_t));
    call.started.record(stream_.get());
    cut_looks(task, stream_.get());
    engine_->enqueue(task.looks);
    for (int head = 0; head < std::ssize(heads_); ++head) {
      find_candidates({heads_[head], head, static_cast<int>(network_->labels.size()), counts_.data(),
                       call.candidates.data(), cells_},
                      task.looks, stream_.get());
    }
    hand_over_counts(counts_.data(), call.counts.data(), stream_.get());
    call.finished.record(stream_.get());
  }

  const Gpu& gpu_;
  const std::shared_ptr<const Network> network_;
  const Stream stream_;
  const std::unique_ptr<InferenceEngine> engine_;
  const std::vector<HeadViews> heads_;
  const DetectorInfo info_;
  const int cells_;
  const std::size_t hidden_words_;  // for each look
  const DeviceBuffer<std::uint32_t> hidden_;
  const DeviceBuffer<int> counts_{max_batch_looks};
  Lender<Call> calls_;
  std::mutex mutex_;  // keeps each call's launches together on the stream
};

}  // namespace

std::unique_ptr<Detector> open_detector(const Gpu& gpu, std::shared_ptr<const Network> network,
                                        const Tuning& tuning) {
  return std::make_unique<GpuDetector>(gpu, std::move(network), tuning);
}

}  // namespace ocelli::cuda
