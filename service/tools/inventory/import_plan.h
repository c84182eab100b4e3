#pragma once

#include <vector>

#include "ocelli/v1/inventory.pb.h"
#include "service/api/api.h"
#include "service/model/listing.h"
#include "service/tools/inventory/problems.h"

namespace ocelli {

// The calls that bring a service in line with a file, each of which the service has checked.
struct ImportPlan {
  struct Addition {
    std::string place;
    v1::CreateCameraRequest request;
  };
  struct Update {
    std::string place;
    v1::UpdateCameraRequest request;
    v1::Camera before;
    bool reversible = true;  // a secret cannot be read, and so cannot be put back
  };

  std::vector<Addition> additions;
  std::vector<Update> updates;
  v1::ImportReport report;
};

// Changes nothing. With `replace`, what the listing leaves out of a camera returns to its default.
ImportPlan plan_import(Api& api, const std::vector<v1::Camera>& existing, const Listing& listing,
                       bool replace, Problems& problems);

}  // namespace ocelli
