#pragma once

#include "pipeline/engine/status.h"
#include "pipeline/resources/cost_model.h"

namespace ocelli {

// What one camera's decoders have shown on one device: the routes that are closed to it, and its cost in
// software. One thread at a time.
class DecodingRecord {
 public:
  // The route that the engine was last told to open, or `none`.
  DecodeRoute planned() const { return planned_; }
  void plan(DecodeRoute route) { planned_ = route; }
  // For when the engine is asked to replace the decoder that `live` shows, which may take a while.
  void await_reroute(const CameraStatus& live, Instant now);

  // Takes in the route that the camera really has. Returns whether the driver has just refused it a decoder.
  bool check_route(const CameraStatus& live, Instant now);
  bool hardware_closed() const { return hardware_closed_; }
  // Takes the routes out that it was not given, until they are worth another try.
  void close_routes(CameraCost& cost) const;

  // `model` is the device's.
  void measure_software(const CameraStatus& live, const CostModel& model);
  // As in Workload.
  double software_excess(const CostModel& model) const;

 private:
  DecodeRoute planned_ = DecodeRoute::none;
  Instant rerouted_by_;
  int refusals_ = 0;
  bool hardware_closed_ = false;
  bool sharing_closed_ = false;
  Instant hardware_opens_;
  FrameCounters timed_from_;
  double software_ratio_ = 0;  // of its time to the calibrated one
};

}  // namespace ocelli
