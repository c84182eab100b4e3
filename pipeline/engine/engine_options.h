#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "pipeline/capture/capture.h"
#include "pipeline/engine/status.h"
#include "pipeline/resources/cost_model.h"
#include "pipeline/scene/event.h"
#include "pipeline/scene/frame_report.h"
#include "vision/error.h"

namespace ocelli {

struct EventMoment;

// Hears what the engine finds. Calls about one camera come in order, those about several maybe at once. Each
// should be quick: while it blocks, results queue up and then frames are dropped.
class EngineListener {
 public:
  virtual ~EngineListener() = default;

  // Comes just before the events of a frame, if any of them awaits evidence.
  virtual void on_moment(const std::shared_ptr<const EventMoment>& /*moment*/) {}
  virtual void on_event(const Event& event) = 0;
  virtual void on_frame(const std::string& camera, const FrameReport& report) = 0;
  // What was still to be counted when the camera's frames stopped, with the time of the last of them.
  virtual void on_tallies(const std::string& /*camera*/, UtcTime /*time*/,
                          const std::vector<Counted>& /*tallies*/) {}
  virtual void on_batch(int frames, const BatchTimings& timings) = 0;
  // The device is lost and nothing more will be analysed. Called once.
  virtual void on_failure(const Error& error) = 0;
};

// A stream for which a decoder is about to be opened.
struct StreamRequest {
  std::string camera;
  StreamInfo stream;  // of a first connection, `fps` is as declared, or 0, and `bits_per_second` is 0
  DecoderChoice decoder = DecoderChoice::automatic;  // as in the camera's spec
  // False once the camera has been removed, parked or given another source or decoder: the answer is then
  // ignored. Any thread may call it until the gate returns.
  std::function<bool()> current;
};

// Says with which decoder a stream is to run. To refuse the stream, call Engine::park() or remove() before
// returning. It is asked before every opening: for a camera's first keyframe, for a new format, for each
// retry after a decoder failed and after Engine::reroute(), but not for a reconnection in the same format.
//
// It runs on one thread, ahead of those that open decoders, with none of the engine's locks held, and may
// call any engine. No call of an engine but its destructor waits for that thread, so the gate may take a
// mutex under which others call the engine. What it throws makes the camera offline, with that reason, until
// a retry.
using StreamGate = std::function<DecoderPlan(const StreamRequest&)>;

struct EngineOptions {
  Seconds latency_budget{0.2};      // for the 99th percentile, in the definition of real time
  Seconds batch_wait{0.004};        // how long a frame waits for others to share its batch
  std::chrono::seconds window{20};  // over which real time is judged
  Seconds longest_gap{8};           // a camera of which nothing is analysed for longer is stalled
  int software_decode_threads = 0;  // 0 shares a thread for each core with the process's other engines
  CaptureOptions capture;
  bool shedding = true;  // without it an overload drops frames, which is how a ramp finds the limit
  std::optional<CostModel>
      costs;        // by which cameras are shed; without one, those typical of the device's kind
  StreamGate gate;  // without one, every stream runs as its spec says
  // For a process that exits after the engine. Closing hundreds of hardware decoders takes many seconds, so
  // those still open are never closed, and the device must not be destroyed.
  bool leave_decoders_at_end = false;
};

}  // namespace ocelli
