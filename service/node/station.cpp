#include "service/node/station.h"

#include <spdlog/spdlog.h>

#include <algorithm>

#include "service/model/names.h"
#include "service/model/text.h"
#include "service/store/event_log.h"

namespace ocelli {
namespace {

auto on_hardware_of(const Device& device) {
  return [&device](const auto& station) { return station->device().info().id == device.info().id; };
}

std::string distinct_id(const Device& device, std::span<const std::unique_ptr<Station>> earlier) {
  const auto twins = std::ranges::count_if(earlier, on_hardware_of(device));
  return twins == 0 ? device.info().id : fmt::format("{}-{}", device.info().id, twins + 1);
}

}  // namespace

Station::Station(const ChosenDevice& chosen, std::span<const std::unique_ptr<Station>> earlier,
                 const CapacityOptions& capacity, Outlets outlets)
    : device_(*chosen.device),
      hardware_(static_cast<int>(std::ranges::find_if(earlier, on_hardware_of(device_)) - earlier.begin())),
      id_(distinct_id(device_, earlier)),
      alias_(hardware_ < std::ssize(earlier) ? "" : chosen.alias),
      outlets_(std::move(outlets)),
      estimator_(hardware_ < std::ssize(earlier) ? earlier[hardware_]->estimator_
                                                 : std::make_shared<CapacityEstimator>(device_, capacity)) {
  if (hardware_ < std::ssize(earlier)) device_.pool_decoders_with(earlier[hardware_]->device_);
}

void Station::start(const EngineOptions& options) {
  engine_ = std::make_unique<Engine>(device_, static_cast<EngineListener&>(*this), options);
}

void Station::on_event(const Event& event) {
  outlets_.log.append(event);
  if (event.type != EventType::camera_state_changed) return;
  ++state_changes_;
  const bool well = event.state == CameraState::streaming || event.state == CameraState::connecting ||
                    event.state == CameraState::paused;
  spdlog::log(well ? spdlog::level::info : spdlog::level::warn, "camera {} is {}{}{}", event.camera,
              to_string(event.state), event.reason.empty() ? "" : ": ", printable(event.reason));
}

void Station::on_frame(const std::string& camera, const FrameReport& report) {
  histograms_.observe_latency(report.latency);
  outlets_.feed.publish(camera, report);
}

void Station::on_batch(int frames, const BatchTimings& timings) {
  histograms_.observe_batch(frames, timings);
}

void Station::on_failure(const Error& error) {
  if (outlets_.on_failure) outlets_.on_failure(error);
}

int find_station(const Stations& stations, const std::string& text) {
  const auto wanted = lower_case(text);
  std::vector<std::string> ids;
  for (const auto& station : stations) {
    for (const auto& name : {station->id(), device_name(station->id()), station->alias()}) {
      if (!name.empty() && lower_case(name) == wanted) return static_cast<int>(ids.size());
    }
    ids.push_back(station->id());
  }
  throw Error(ErrorCode::not_found,
              fmt::format("there is no device {}; the devices are {}", quote(text), join(ids, ", ")));
}

}  // namespace ocelli
