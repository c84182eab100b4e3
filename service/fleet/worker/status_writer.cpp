#include "service/fleet/worker/status_writer.h"

#include <spdlog/spdlog.h>

#include <nlohmann/json.hpp>

#include "service/model/text.h"
#include "service/node/node.h"

namespace ocelli::fleet {
namespace {

constexpr Seconds round_interval{0.5};
constexpr Seconds pause_after_failure{3};
constexpr std::size_t max_reason_bytes = 500;

}  // namespace

StatusWriter::StatusWriter(kube::Client& client, Node& node, const Reconciler& reconciler)
    : client_(client),
      node_(node),
      reconciler_(reconciler),
      rounds_("the cameras' status was not written", round_interval,
              [this](const std::stop_token& stop) { write_all(stop); }) {}

std::optional<CameraStanding> StatusWriter::standing_of(const Assignment& assignment) {
  const CameraResource& resource = *assignment.resource;
  CameraStanding standing{.worker = resource.status.worker,
                          .state = v1::Camera::OFFLINE,
                          .reason = assignment.refusal,
                          .learned_profile = resource.status.learned_profile,
                          .observed_generation = resource.generation,
                          .learned_main_profile = resource.status.learned_main_profile};
  if (assignment.running) {
    v1::Camera camera;
    try {
      camera = node_.camera(resource.id);
    } catch (const Error&) {
      return std::nullopt;  // it has just left
    }
    standing.state = camera.state();
    standing.reason =
        assignment.refusal.empty() ? camera.state_reason() : "keeps its earlier spec: " + assignment.refusal;
    standing.learned_profile = camera.learned_profile();
    standing.learned_main_profile = camera.learned_main_profile();
    standing.main_state = camera.main_stream().state();
    standing.main_reason = printable(camera.main_stream().state_reason().substr(0, max_reason_bytes));
    const auto verdict = camera.real_time().verdict();
    if (verdict == v1::RealTime::REAL_TIME || verdict == v1::RealTime::BEHIND)
      standing.real_time = verdict == v1::RealTime::REAL_TIME;
  }
  standing.reason = printable(standing.reason.substr(0, max_reason_bytes));
  return standing;
}

void StatusWriter::write(const Assignment& assignment, Written& written) {
  const CameraResource& resource = *assignment.resource;
  if (!assignment.settled || resource.version == written.spent_version) return;
  const Instant now = Instant::clock::now();
  const auto seen = standing_of(assignment);
  const auto news = seen ? written.damper.due(resource.status, *seen, now) : std::nullopt;
  if (!news) return;
  try {
    client_.patch(camera_kind, resource.id, status_patch(*news, resource.version), {.status = true});
    written.damper.written(now);
  } catch (const Error& error) {
    // One status that the schema refuses must not hold up the others.
    if (error.code() == ErrorCode::invalid_argument) {
      spdlog::warn("the status of camera {} was refused: {}", resource.id, error.what());
    } else if (error.code() != ErrorCode::conflict && error.code() != ErrorCode::not_found) {
      throw;
    }
  }
  written.spent_version = resource.version;
}

void StatusWriter::write_all(const std::stop_token& stop) {
  const auto assignments = reconciler_.assignments();
  auto before = std::exchange(written_, {});
  for (const auto& each : assignments) written_[each.resource->uid] = std::move(before[each.resource->uid]);
  try {
    for (const auto& each : assignments) {
      if (!stop.stop_requested()) write(each, written_.at(each.resource->uid));
    }
  } catch (const Error& error) {
    const auto* const throttled = dynamic_cast<const kube::Throttled*>(&error);
    kube::sleep_for(throttled != nullptr ? throttled->wait() : pause_after_failure, stop);
    throw;
  }
}

}  // namespace ocelli::fleet
