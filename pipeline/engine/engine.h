#pragma once

#include <functional>
#include <future>
#include <memory>
#include <string>
#include <vector>

#include "pipeline/capture/capture.h"
#include "pipeline/engine/status.h"
#include "pipeline/scene/arming.h"
#include "pipeline/scene/event.h"
#include "pipeline/scene/frame_report.h"
#include "vision/device.h"
#include "vision/error.h"

namespace ocelli {

class ViewMemory;

struct CameraSpec {
  std::string id;
  Source source;
  DecoderChoice decoder = DecoderChoice::automatic;
  AnalysisSettings analysis;
  int priority = 0;  // in overload, the lowest is shed first
  bool paused = false;
  WeeklySchedule schedule;
  Seconds history{};                 // of access units kept, from which clips are cut
  std::shared_ptr<ViewMemory> view;  // without one, the view is forgotten with the camera

  bool operator==(const CameraSpec&) const = default;
};

// Hears what the engine finds. Calls about one camera come in order, those about several maybe at once. Each
// should be quick: while it blocks, results queue up and then frames are dropped.
class EngineListener {
 public:
  virtual ~EngineListener() = default;

  virtual void on_event(const Event& event) = 0;
  virtual void on_frame(const std::string& camera, const FrameReport& report) = 0;
  virtual void on_batch(int frames, const BatchTimings& timings) = 0;
  // The device is lost and nothing more will be analysed. Called once.
  virtual void on_failure(const Error& error) = 0;
};

// A stream for which a decoder is about to be opened.
struct StreamRequest {
  std::string camera;
  StreamStatus stream;  // of a first connection, `fps` is as declared, or 0, and `bits_per_second` is 0
  DecoderChoice decoder = DecoderChoice::automatic;  // as in the camera's spec
  // False once the camera has been removed, parked or given another source or decoder: the answer is then
  // ignored. Check it under the mutex under which you make those calls. Valid during the gate's call.
  std::function<bool()> current;
};

// Says with which decoder a stream is to run. To refuse the stream, call Engine::park() or remove() before
// returning. It is asked before every opening: for a camera's first keyframe, for a new format, and for each
// retry after a decoder failed, but not for a reconnection in the same format.
//
// It runs on the engine's one opening thread, with none of the engine's locks held, and may call any engine.
// No call of an engine but its destructor waits for that thread, so the gate may take a mutex under which
// others call the engine. What it throws makes the camera offline, with that reason, until a retry.
using StreamGate = std::function<DecoderChoice(const StreamRequest&)>;

struct EngineOptions {
  Seconds latency_budget{0.2};      // for the 99th percentile, in the definition of real time
  Seconds batch_wait{0.004};        // how long a frame waits for others to share its batch
  std::chrono::seconds window{20};  // over which real time is judged
  int software_decode_threads = 0;  // 0 shares a thread for each core with the process's other engines
  CaptureOptions capture;
  bool shedding = true;  // without it an overload drops frames, which is how a ramp finds the limit
  StreamGate gate;       // without one, every stream runs as its spec says
};

// Runs live cameras on one device: capture, decoding, batching and events. While it lives, nobody else
// submits to the device. Any thread may call it, and no call waits for a camera or for the device.
class Engine {
 public:
  Engine(Device& device, EngineListener& listener, const EngineOptions& options = {});
  // Ends open events, with the reason, and reports them before it returns. Hold no mutex that the gate or
  // the listener takes.
  ~Engine();

  // Throws what add() and update() would for this spec's content, and changes nothing.
  void check(const CameraSpec& spec) const;

  // These throw `already_exists` or `not_found`, and what check() throws; then nothing has changed.
  void add(const CameraSpec& spec);
  void add_parked(const CameraSpec& spec, const std::string& reason);
  // Reconnects only if the source or decoder changed, and keeps the background unless its model or size did.
  // A parked camera stays parked.
  void update(const CameraSpec& spec);
  // An open event ends with the reason. To move a camera, remove it here and add it to another engine.
  void remove(const std::string& id, const std::string& reason = "the camera was removed");
  // Stops capturing, and gives back the decoder and the model. Of a parked camera it changes the reason.
  void park(const std::string& id, const std::string& reason);
  // Connects a parked camera; any other is left as it is.
  void resume(const std::string& id);

  CameraStatus camera(const std::string& id) const;
  std::vector<CameraStatus> cameras() const;  // ordered by id
  EngineStatus status() const;

  // The camera's next analysed frame, with pictures. Throws `failed_precondition` unless it is streaming; the
  // future throws the same if it stops first.
  std::future<FrameReport> snapshot(const std::string& id, PictureRequest pictures);
  // The access units kept, from a keyframe on.
  std::vector<AccessUnit> history(const std::string& id) const;

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace ocelli
