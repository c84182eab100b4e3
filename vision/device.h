#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

#include "vision/decoder.h"
#include "vision/decoder_caps.h"
#include "vision/frame_ring.h"
#include "vision/model.h"
#include "vision/result.h"
#include "vision/settings.h"

namespace ocelli {

enum class DeviceKind { cpu, cuda };

struct DeviceInfo {
  DeviceKind kind = DeviceKind::cpu;
  std::string id;                    // a GPU's UUID, or "cpu"
  std::string name;                  // the product's name
  std::string driver;                // version; empty on the CPU
  int threads = 0;                   // that analyse, on the CPU
  int decode_engines = 0;            // 0 without hardware decoding
  std::string no_hardware_decoding;  // why a GPU has none, and the fix
  DecoderCaps decoder_caps;
};

struct DeviceMemory {
  std::size_t total_bytes = 0;      // 0 on the CPU, whose models live in host memory
  std::size_t available_bytes = 0;  // for more models and decoders, other processes taken into account
  std::uint64_t allocations = 0;    // of device or pinned memory, ever; flat while frames flow steadily
};

struct DecoderUse {
  int decoders = 0;        // the driver's, held for streams
  int streams = 0;         // on them
  int shared_streams = 0;  // of those, on a decoder that is open to sharing
  int limit = 0;           // `decoders` at the driver's latest refusal, or as probed; 0 while unknown
  int watermark = 0;       // 0 while sharing is off
};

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
  bool survey = false;  // asks for FrameResult::survey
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
// Models, decoders and slots must not outlive the device. Any call may throw `device_failed`.
class Device {
 public:
  using Rest = std::function<void(Seconds)>;

  virtual ~Device() = default;

  virtual const DeviceInfo& info() const = 0;
  virtual DeviceMemory memory() const = 0;
  virtual BatchLimits limits() const = 0;

  // Where frames must lie. Only a GPU has a ring of device memory.
  virtual FrameRing& ring(Memory memory) = 0;
  // Throws `unsupported`, with the reason, where info().decoder_caps do not take this format.
  virtual std::unique_ptr<Decoder> open_decoder(const StreamFormat& format) = 0;
  virtual DecoderUse decoder_use() const { return {}; }
  // For what share of a recent moment the decoders were busy, for any process. Empty where nothing meters
  // that.
  virtual std::optional<double> decoder_load() const { return std::nullopt; }
  // Turns sharing on for streams opened once `watermark` decoders are in use, if a shared decoder gives
  // exactly the pictures of a private one for `sample`, an H.264 clip of one group of pictures. Takes about
  // half a second. Throws `unsupported`, with the reason, and leaves sharing off otherwise.
  virtual void share_decoders(int /*watermark*/, std::span<const AccessUnit> /*sample*/) {
    throw Error(ErrorCode::unsupported, "this device has no hardware decoders");
  }
  // Finds DecoderUse::limit by opening tiny decoders until the driver refuses one, which takes tens of
  // seconds. A stream that needs a decoder meanwhile gets one of the probe's. Returns 0 if it was stopped
  // first. Opening or closing one holds up every stream, so after each it calls `rest` with the time taken.
  virtual int probe_decoder_limit(const std::stop_token& /*stop*/, const Rest& /*rest*/) { return 0; }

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

struct DeviceOptions {
  std::size_t ring_bytes = std::size_t{512} << 20;  // of host memory, for frames decoded in software
  int threads = 0;                                  // of the CPU device; 0 takes every core available
};

}  // namespace ocelli
