#pragma once

#include <vector>

#include "ocelli/v1/camera.pb.h"
#include "service/api/api.h"
#include "service/model/flat_settings.h"

namespace ocelli {

// Of a camera that the API returned: whether the service keeps a secret that it lacks, and what a file would
// hold of it.
bool holds_secret(const v1::Camera& camera);
FlatSettings listed_settings(const v1::Camera& camera);

struct ExportedCameras {
  std::vector<FlatSettings> cameras;  // cam2 before cam10
  std::size_t with_secrets = 0;       // which are left out
};
ExportedCameras export_cameras(Api& api);

}  // namespace ocelli
