#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "vision/model.h"
#include "vision/result.h"
#include "vision/settings.h"

namespace ocelli {

// A batch is full at either limit. One frame of any allowed size always fits an empty batch.
struct BatchLimits {
  int frames = 1;
  std::int64_t pixels = 0;  // the sum of batch_pixels() over its frames
  int in_flight = 1;        // batches submitted and not yet collected
};

// The room that a frame takes in a batch: its analysis size, with rows padded to whole words of a bit plane.
inline std::int64_t batch_pixels(const ModelShape& shape) {
  const Size size = shape.analysis();
  return Size{round_up(size.width, BitPlane::word_bits), size.height}.pixels();
}

// Everything it points to stays alive and unchanged until the batch is collected.
struct FrameJob {
  Model* model = nullptr;  // at most once in a batch; its shape is that of `frame` and `settings`
  const AnalysisSettings* settings = nullptr;
  FrameView frame;  // in the device's ring for its kind of memory
  MediaTime time{};
  PictureRequest pictures;
  bool block_stats = false;  // asks for FrameResult::block_stats
};

enum class Stage { upload, shrink, filter, background, edges, morphology, blobs, download };
inline constexpr std::array<std::string_view, 8> stage_names = {
    "upload", "shrink", "filter", "background", "edges", "morphology", "blobs", "download"};

struct BatchTimings {
  // On a GPU, from device events. On the CPU, the sum over its threads.
  std::array<Seconds, stage_names.size()> stages{};
  Seconds busy{};            // for how long the batch kept the device from analysing any other
  Seconds upload_overlap{};  // the part of the upload during which an earlier batch's kernels ran
  std::size_t upload_bytes = 0;

  Seconds& operator[](Stage stage) { return stages.at(static_cast<std::size_t>(stage)); }
  Seconds operator[](Stage stage) const { return stages.at(static_cast<std::size_t>(stage)); }
};

struct BatchResult {
  std::vector<FrameResult> frames;  // in the order of the jobs
  BatchTimings timings;
};

// `background_only` stops after the model has learned the frame, with empty results. It is for measuring.
enum class Scope { whole_analysis, background_only };

struct CorrelatedPair {
  int first = 0;  // less than `second`
  int second = 0;
  float correlation = 0;

  bool operator==(const CorrelatedPair&) const = default;
};

// Analyses batches of frames from many cameras. A frame's result never depends on the rest of its batch.
// One thread at a time creates and destroys models, submits and collects; any thread may call the rest.
class Analyzer {
 public:
  virtual ~Analyzer() = default;

  virtual BatchLimits limits() const = 0;
  // Throws `unsupported`, with the fix, for valid settings that this installation cannot run.
  virtual void check(const AnalysisSettings& settings) const = 0;
  // What create_model() takes of the device's memory.
  virtual std::size_t model_bytes(const ModelShape& shape) const = 0;
  // Throws `resource_exhausted` when out of memory. Destroy a model only after its last batch is collected.
  virtual std::unique_ptr<Model> create_model(const ModelShape& shape) = 0;

  // Starts a batch, which must not be empty. Batches run in the order submitted.
  virtual void submit(std::span<const FrameJob> jobs, Scope scope) = 0;
  // Whether collect() would return without waiting.
  virtual bool finished() = 0;
  // Waits for the oldest batch in flight. Passing the same `result` again reuses its memory.
  virtual void collect(BatchResult& result) = 0;

  // Pearson's correlation of every pair among pictures of thumbnail_layout, laid end to end in host memory.
  // Returns the pairs that reach `min_correlation`, ordered by `first`, then `second`. A flat picture
  // correlates 0 with every other.
  virtual std::vector<CorrelatedPair> correlate(std::span<const std::uint8_t> thumbnails,
                                                float min_correlation) = 0;
};

}  // namespace ocelli
