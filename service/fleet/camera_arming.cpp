#include "service/fleet/camera_arming.h"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <mutex>

#include "pipeline/base/worker_pool.h"
#include "service/fleet/kube/json_fields.h"
#include "service/model/text.h"

namespace ocelli::fleet {
namespace {

// Each write waits for etcd's disk, and those that come together share that wait.
constexpr std::size_t writers = 8;

CameraResource write_one(kube::Client& client, const std::string& id, const v1::Arming& arming) {
  CameraResource written = read_camera(client.patch(camera_kind, id, arming_patch(arming), {.status = true}));
  if (same_arming(written.arming, arming)) return written;
  // Kubernetes drops a field that the definition lacks, and only warns.
  throw Error(ErrorCode::failed_precondition,
              "the cluster's definition of a Camera is too old to hold the command: apply the chart's "
              "crds/camera.yaml");
}

}  // namespace

std::vector<CameraResource> write_arming(kube::Client& client, const std::vector<std::string>& ids,
                                         const ArmingOrder& order) {
  std::mutex mutex;  // for the next two
  std::vector<CameraResource> written;
  std::optional<Error> failure;
  const auto write = [&](const std::string& id) {
    std::unique_lock lock(mutex);
    if (failure) return;
    lock.unlock();
    try {
      CameraResource camera = write_one(client, id, order.arming);
      lock.lock();
      written.push_back(std::move(camera));
    } catch (const std::exception& thrown) {
      const auto* const known = dynamic_cast<const Error*>(&thrown);
      const ErrorCode code = known != nullptr ? known->code() : ErrorCode::internal;
      if (code == ErrorCode::not_found) return;
      if (!lock) lock.lock();
      if (!failure) failure.emplace(code, fmt::format("camera {}: {}", id, thrown.what()));
    }
  };
  {
    WorkerPool pool("arming", static_cast<int>(std::clamp<std::size_t>(ids.size(), 1, writers)));
    for (const std::string& id : ids) pool.post([&] { write(id); });
  }
  if (failure) {
    throw Error(failure->code(),
                fmt::format("the command was stored for {} of {} cameras, and may be repeated; {}",
                            written.size(), ids.size(), failure->what()));
  }
  spdlog::info("{}", order.outcome(ids));
  return written;
}

void arm_own_cameras(kube::Client& client, const std::string& worker, const ArmingOrder& order) {
  std::vector<std::string> taken = order.ids;
  for (const std::string& id : taken) {
    if (kube::text_in(client.find(camera_kind, id), "status", "worker") != worker)
      throw Error(ErrorCode::not_found, "this worker has no camera " + quote(id));
  }
  if (order.ids.empty()) {
    client.list(camera_kind, {.fields = "status.worker=" + worker}, [&](const kube::Json& object) {
      if (const CameraResource own = read_camera(object); order.takes(own.camera)) taken.push_back(own.id);
    });
  }
  if (!order.validate_only && !taken.empty()) write_arming(client, taken, order);
}

}  // namespace ocelli::fleet
