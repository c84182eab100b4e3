#pragma once

#include <functional>
#include <memory>
#include <string>

#include "pipeline/capture/network_policy.h"
#include "service/fleet/api/password_secrets.h"
#include "service/fleet/api/workers.h"
#include "service/fleet/placer.h"
#include "service/model/camera_backend.h"

namespace ocelli::fleet {

// Throws `unavailable` while the view is partial, as it would pass for a smaller fleet.
void require_filled(const FleetView& view);

// The fleet's cameras, which are read from the view and written to Kubernetes. A write returns once this
// controller's view shows it. Any thread may call it.
class FleetCameras final : public CameraBackend {
 public:
  // `networks` may be null.
  FleetCameras(kube::Client& client, const FleetView& view, Placer& placer, Workers& workers,
               std::shared_ptr<const NetworkPolicy> networks);

  v1::Camera camera(const std::string& id) override;
  CameraPage cameras(const std::string& after_id, int limit) override;
  v1::Camera create(const v1::Camera& camera, Change change) override;
  v1::Camera update(const std::string& id, const std::string& etag, const CameraEdit& edit,
                    Change change) override;
  // `device` may also be a worker's name.
  v1::Camera move(const std::string& id, const std::string& device, Change change) override;
  void remove(const std::string& id, const std::string& etag, Change change) override;
  // It waits a moment for the workers to have taken it.
  std::vector<std::string> arm(const ArmingOrder& order) override;

  // Throws `not_found`.
  FleetView::Camera resource(const std::string& id);

 private:
  kube::Json current(const std::string& id, const std::string& etag);
  CameraResource write(kube::Json object, CameraResource wanted, const std::optional<std::string>& password,
                       bool dry_run);
  void give_first_password(const CameraResource& camera, const SecretKey& key, const std::string& password);
  v1::Camera try_update(const std::string& id, const std::string& etag, const CameraEdit& edit,
                        Change change);
  void check_move(const CameraResource& camera, const std::string& worker, bool force) const;
  FleetView::Camera await(const std::string& id,
                          const std::function<bool(const CameraResource*)>& shown) const;
  void await_arming(const std::vector<CameraResource>& written);
  v1::Camera once_shown(const CameraResource& written);

  kube::Client& client_;
  const FleetView& view_;
  Placer& placer_;
  Workers& workers_;
  std::shared_ptr<const NetworkPolicy> networks_;
  PasswordSecrets secrets_;
};

}  // namespace ocelli::fleet
