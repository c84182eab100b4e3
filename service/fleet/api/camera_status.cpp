#include "service/fleet/api/camera_status.h"

#include <fmt/core.h>

#include "service/api/requests.h"
#include "service/model/arming.h"
#include "service/model/setting_options.h"

namespace ocelli::fleet {
namespace {

constexpr Seconds status_limit{1};
constexpr int leaving_cameras = 32;  // that a worker may still list, though they are no longer its own

v1::Camera spec_of(const CameraResource& resource) {
  v1::Camera camera = resource.camera;
  camera.set_etag(etag_of(resource));
  if (resource.password) camera.set_password("");  // to be shown as set
  camera.set_forced(resource.forced);
  camera.set_worker(resource.status.worker);
  return camera;
}

// `problem` is why its worker was of no help, if it has one.
v1::Camera as_reported(const CameraResource& resource, const std::string& problem) {
  const CameraStanding& status = resource.status;
  v1::Camera camera = spec_of(resource);
  camera.set_state(status.state);
  camera.set_state_reason(problem.empty() ? status.reason : problem + "; this state is its last report");
  if (status.state == v1::Camera::PENDING && status.reason.empty()) camera.set_state_reason("not placed yet");
  camera.set_learned_profile(status.learned_profile);
  camera.set_learned_main_profile(status.learned_main_profile);
  if (!camera.main_uri().empty()) {
    const bool reported = status.main_state != v1::MainStream::STATE_UNSPECIFIED;
    camera.mutable_main_stream()->set_state(reported ? status.main_state : v1::MainStream::IDLE);
    camera.mutable_main_stream()->set_state_reason(status.main_reason);
  }
  auto& window = *camera.mutable_real_time();
  window.set_verdict(v1::RealTime::UNKNOWN);
  window.set_reason(problem);
  set_arming(resource.arming, camera);
  show_armed(camera);
  return camera;
}

v1::Camera as_running(const CameraResource& resource, v1::Camera live) {
  const auto& type = *v1::Camera::descriptor();
  for (int i = 0; i < type.field_count(); ++i) {
    const int number = type.field(i)->number();
    if (number < v1::Camera::kStateFieldNumber || number == v1::Camera::kForcedFieldNumber ||
        is_setting(*type.field(i))) {
      v1::Camera::GetReflection()->ClearField(&live, type.field(i));
    }
  }
  live.clear_effective_analysis();
  if (!live.active_device().empty()) {
    live.set_active_device(fleet_device_id(resource.status.worker, live.active_device()));
  }
  v1::Camera camera = spec_of(resource);
  camera.MergeFrom(live);
  return camera;
}

template <typename Reply>
std::string problem_of(const Answers<Reply>& answers, const std::string& worker) {
  const auto failure = answers.failures.find(worker);
  // A worker that has yet to take the camera is no news.
  if (failure == answers.failures.end() || failure->second.code() == ErrorCode::not_found) return {};
  return failure->second.what();
}

}  // namespace

std::string etag_of(const CameraResource& resource) {
  return fmt::format("{:.8}-{}{}", resource.uid, resource.generation, resource.forced ? "f" : "");
}

std::vector<v1::Camera> with_status(Workers& workers, const std::vector<FleetView::Camera>& resources,
                                    const std::string& after_id) {
  std::map<std::string, v1::ListCamerasRequest> requests;
  for (const auto& resource : resources) {
    if (resource->status.worker.empty()) continue;
    auto& request = requests[resource->status.worker];
    if (request.page_size() == 0) request.set_page_token(camera_page_token(after_id));
    request.set_page_size(std::max(request.page_size(), leaving_cameras) + 1);
  }
  const auto answers = ask_each<v1::ListCamerasResponse>(workers, requests, status_limit);
  std::map<std::pair<std::string_view, std::string_view>, const v1::Camera*> live;
  for (const auto& [worker, list] : answers.replies) {
    for (const auto& camera : list.cameras()) live[{worker, camera.name()}] = &camera;
  }
  std::vector<v1::Camera> cameras;
  for (const auto& resource : resources) {
    const auto& worker = resource->status.worker;
    const auto found = live.find({worker, resource->camera.name()});
    cameras.push_back(found != live.end() ? as_running(*resource, *found->second)
                                          : as_reported(*resource, problem_of(answers, worker)));
  }
  return cameras;
}

v1::Camera with_status(Workers& workers, const CameraResource& resource) {
  const auto& worker = resource.status.worker;
  if (worker.empty()) return as_reported(resource, {});
  std::map<std::string, v1::GetCameraRequest> requests;
  requests[worker].set_name(resource.camera.name());
  const auto answers = ask_each<v1::Camera>(workers, requests, status_limit);
  return answers.replies.empty() ? as_reported(resource, problem_of(answers, worker))
                                 : as_running(resource, answers.replies.at(worker));
}

std::string fleet_device_id(const std::string& worker, const std::string& own_id) {
  return worker + ":" + own_id;
}

std::string worker_of_device(const std::string& id) {
  return id.substr(0, id.find(':'));
}

}  // namespace ocelli::fleet
