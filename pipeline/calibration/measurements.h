#pragma once

#include <future>
#include <span>
#include <vector>

#include "pipeline/engine/engine_options.h"
#include "pipeline/resources/costs.h"
#include "pipeline/resources/look_costs.h"
#include "vision/decoder_caps.h"
#include "vision/device.h"

// The measurements of a calibration. Nothing else may be running in the process during any of them.
namespace ocelli {

// For an engine that is only measured. The engine's reporting thread writes it, and any may read.
class FailureListener : public EngineListener {
 public:
  void on_event(const Event&) override {}
  void on_frame(const std::string&, const FrameReport&) override {}
  void on_batch(int, const BatchTimings&) override {}
  void on_failure(const Error& error) override { failure_.set_exception(std::make_exception_ptr(error)); }

  // Throws as soon as the device has failed.
  void wait(Seconds time) const {
    if (failed_.wait_for(time) == std::future_status::ready) failed_.get();
  }

 private:
  std::promise<void> failure_;
  std::shared_future<void> failed_ = failure_.get_future();
};

struct AnalysisMeasurement {
  AnalysisCosts costs;
  LinkCosts link;
};

// Analyses the samples in full batches, with each of the settings that change the cost.
AnalysisMeasurement measure_analysis(Device& device);

// Runs the device's detector in full batches, for about half a second. All 0 without one. Throws what it
// does.
LookCosts measure_looks(Device& device);

// As DecodingCosts, at one size.
struct DecodingMeasurement {
  double engine_seconds = 0;
  double cpu_seconds = 0;
  double device_bytes = 0;
  double host_bytes = 0;
  double descriptors = 0;
};

// Decodes each sample with as many streams as saturate the route. They are all of one format, and take turns
// on the same decoders, which are slow to open. Throws what opening a decoder and decoding do.
std::vector<DecodingMeasurement> measure_decoding(Device& device, DecodeRoute route,
                                                  std::span<const std::vector<AccessUnit>> samples);
// As Calibration::lone_decoder_seconds. It takes a third of a second, and throws the same.
double measure_lone_decoder(Device& device);

// Runs simulated RTSP cameras on loopback: through capture alone at two bit rates, and then through an
// engine. `calibration` has the costs of decoding and analysis, which are taken off. Throws `unavailable` if
// the cameras do not stream, and what the device fails with.
LiveCosts measure_live(Device& device, const Calibration& calibration);

}  // namespace ocelli
