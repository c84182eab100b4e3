#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "pipeline/calibration/capacity.h"
#include "pipeline/engine/engine.h"
#include "service/model/device_choice.h"
#include "service/outputs/frame_feed.h"
#include "service/outputs/metrics/device_histograms.h"

namespace ocelli {

class EventLog;

// Where the findings of every device go.
struct Outlets {
  EventLog& log;
  FrameFeed& feed;
  std::function<void(const Error&)> on_failure;
};

// One of the process's devices, with its engine. Any thread may call it between start() and stop().
class Station final : private EngineListener {
 public:
  // `earlier` are the stations made before it. The first on a piece of hardware calibrates it, and the rest
  // share its estimator and its decoders, so that the hardware is counted once.
  Station(const ChosenDevice& chosen, std::span<const std::unique_ptr<Station>> earlier,
          const CapacityOptions& capacity, Outlets outlets);

  void start(const EngineOptions& options);
  void stop() { engine_.reset(); }

  const std::string& id() const { return id_; }
  const std::string& alias() const { return alias_; }
  // The place, among the stations, of the first on the same hardware.
  int hardware() const { return hardware_; }
  Device& device() const { return device_; }
  CapacityEstimator& estimator() const { return *estimator_; }
  Engine& engine() const { return *engine_; }
  const DeviceHistograms& histograms() const { return histograms_; }
  // Of all its cameras, since the start.
  std::uint64_t state_changes() const { return state_changes_; }

 private:
  void on_event(const Event& event) override;
  void on_frame(const std::string& camera, const FrameReport& report) override;
  void on_batch(int frames, const BatchTimings& timings) override;
  void on_failure(const Error& error) override;

  Device& device_;
  int hardware_;
  std::string id_;
  std::string alias_;
  Outlets outlets_;
  DeviceHistograms histograms_;
  std::atomic<std::uint64_t> state_changes_ = 0;
  std::shared_ptr<CapacityEstimator> estimator_;
  std::unique_ptr<Engine> engine_;
};

using Stations = std::vector<std::unique_ptr<Station>>;

// The place of the station with this id, name or alias, in any letter case. Throws `not_found`.
int find_station(const Stations& stations, const std::string& text);

}  // namespace ocelli
