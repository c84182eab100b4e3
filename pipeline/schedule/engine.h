#pragma once

#include <future>
#include <memory>
#include <string>
#include <vector>

#include "pipeline/capture/capture.h"
#include "pipeline/scene/event.h"
#include "pipeline/schedule/frame_report.h"
#include "pipeline/schedule/status.h"
#include "vision/device.h"
#include "vision/error.h"

namespace ocelli {

struct CameraSpec {
  std::string id;
  Source source;
  DecoderChoice decoder = DecoderChoice::automatic;
  AnalysisSettings analysis;
  int priority = 0;  // in overload, the lowest is shed first

  bool operator==(const CameraSpec&) const = default;
};

// Hears what the engine finds. Every call comes from the engine's one reporting thread, in order, and should
// be quick: while it blocks, results queue up and then frames are dropped.
class EngineListener {
 public:
  virtual ~EngineListener() = default;

  virtual void on_event(const Event& event) = 0;
  virtual void on_frame(const std::string& camera, const FrameReport& report) = 0;
  virtual void on_batch(int frames, const BatchTimings& timings) = 0;
  // The device is lost and nothing more will be analysed. Called once.
  virtual void on_failure(const Error& error) = 0;
};

struct EngineOptions {
  Seconds latency_budget{0.2};      // for the 99th percentile, in the definition of real time
  Seconds batch_wait{0.004};        // how long a frame waits for others to share its batch
  std::chrono::seconds window{20};  // over which real time is judged
  int software_decode_threads = 0;  // 0 takes every core available
  CaptureOptions capture;
};

// Runs live cameras on one device: capture, decoding, batching and events. While it lives, nobody else
// submits to the device. Any thread may call it, and no call waits for a camera or for the device.
class Engine {
 public:
  Engine(Device& device, EngineListener& listener, const EngineOptions& options = {});
  // Ends open events, with the reason, and reports them before it returns.
  ~Engine();

  // Throws what add() and update() would for this spec's content, and changes nothing.
  void check(const CameraSpec& spec) const;

  // These throw `already_exists` or `not_found`, and what check() throws; then nothing has changed.
  void add(const CameraSpec& spec);
  // Reconnects only if the source or decoder changed, and keeps the background unless its model or size did.
  void update(const CameraSpec& spec);
  void remove(const std::string& id);

  CameraStatus camera(const std::string& id) const;
  std::vector<CameraStatus> cameras() const;  // ordered by id
  EngineStatus status() const;

  // The camera's next analysed frame, with pictures. Throws `failed_precondition` unless it is streaming; the
  // future throws the same if it stops first.
  std::future<FrameReport> snapshot(const std::string& id, PictureRequest pictures);

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace ocelli
