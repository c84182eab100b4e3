#include "service/fleet/camera_arming.h"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <mutex>
#include <nlohmann/json.hpp>

#include "pipeline/base/worker_pool.h"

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

// It does not ask whose they are. One that is on its way to another worker, which may not have it yet, must
// not miss the command.
void arm_own_cameras(kube::Client& client, const ArmingOrder& order) {
  if (order.ids.empty()) throw Error(ErrorCode::invalid_argument, "a worker arms only cameras that it names");
  if (!order.validate_only) write_arming(client, order.ids, order);
}

}  // namespace ocelli::fleet
