#pragma once

#include <functional>
#include <optional>
#include <string>

#include "ocelli/v1/plan.pb.h"
#include "pipeline/calibration/capacity_options.h"
#include "pipeline/calibration/ramp_step.h"
#include "pipeline/capture/source.h"
#include "pipeline/resources/mix.h"
#include "service/transport/grpc/client_security.h"

namespace ocelli {

// Calibrates the device, unless that is cached, and checks its shared decoders as the service would. The
// search for its limit on decoders takes them all for up to a minute, so it is made only if that limit is
// what holds `mix` back, and `before_search` is called first. Throws failed_precondition if calibration would
// disturb live cameras.
Machine local_machine(Device& device, const CapacityOptions& options, std::span<const CameraGroup> mix,
                      const std::function<void()>& before_search);

struct MeasureOptions {
  Source input;                       // a clip, or a camera to record a sample of
  Seconds sample_length{};            // of a camera
  std::optional<StreamInfo> profile;  // to encode a clip to first
  RampOptions ramp;
  double precision = 0;  // as in RampSearch
  int max_cameras = 0;
  CapacityOptions capacity;
  std::string server;  // a service to ask whether the device is in use, as HOST:PORT
  ClientSecurity security;
};

// Hears how a measurement goes, on the caller's thread.
class MeasureListener {
 public:
  virtual ~MeasureListener() = default;

  // Several times a second, with the share of the task that is done. It may throw Interrupted.
  virtual void on_progress(const std::string& task, double done) = 0;
  virtual void on_task_ended() = 0;
  virtual void on_decoder_search() = 0;
  // The measurement has its profile and its estimate, and the first step is about to start.
  virtual void on_estimate(const v1::Measurement& measurement) = 0;
  virtual void on_step(const v1::Measurement::Step& step) = 0;
};

class Interrupted : public Error {
 public:
  Interrupted() : Error(ErrorCode::unavailable, "interrupted") {}
};

struct MeasureResult {
  v1::MachineReport report;
  bool finished = false;  // otherwise the listener stopped it, and the report has the steps until then
};

// Finds the most cameras that the device keeps real time, by running them. Throws failed_precondition if the
// device has live cameras, and Interrupted if it is stopped before the first step has ended.
MeasureResult measure_machine(Device& device, const MeasureOptions& options, MeasureListener& listener);

}  // namespace ocelli
