#include <fmt/core.h>

#include "service/cli/figures.h"
#include "service/cli/output.h"
#include "service/inventory/import_plan.h"

namespace ocelli {
namespace {

void take_back(Api& api, const ImportPlan::Addition& addition) {
  v1::DeleteCameraRequest request;
  request.set_name(addition.request.camera().name());
  api.delete_camera(request);
}

void take_back(Api& api, const ImportPlan::Update& update) {
  v1::UpdateCameraRequest request;
  *request.mutable_camera() = update.before;
  request.mutable_camera()->clear_etag();
  *request.mutable_update_mask() = update.request.update_mask();
  api.update_camera(request);
}

// Returns how many of the first `done` calls stay in force.
std::size_t undo(Api& api, const ImportPlan& plan, std::size_t done) {
  std::size_t kept = 0;
  for (auto step = done; step-- > 0;) {
    try {
      if (step < plan.additions.size()) {
        take_back(api, plan.additions[step]);
      } else if (const auto& update = plan.updates[step - plan.additions.size()]; update.reversible) {
        take_back(api, update);
      } else {
        ++kept;
      }
    } catch (const Error& error) {
      if (error.code() == ErrorCode::unavailable) return kept + step + 1;
      ++kept;
    }
  }
  return kept;
}

}  // namespace

void check_room(Api& api, const ImportPlan& plan, Problems& problems) {
  // Cameras of one profile are counted with the settings of the first, as zones and the like cost little.
  std::map<std::string, std::pair<const v1::Camera*, int>> kinds;
  for (const auto& addition : plan.additions) {
    const auto& camera = addition.request.camera();
    if (camera.profile().empty() || addition.request.force()) continue;
    ++kinds.try_emplace(camera.profile(), &camera, 0).first->second.second;
  }
  double share = 0;
  for (const auto& [profile, kind] : kinds) {
    v1::GetCapacityRequest request;
    request.set_profile(profile);
    request.set_decoder(kind.first->decoder());
    *request.mutable_analysis() = kind.first->analysis();
    v1::GetCapacityResponse reply;
    try {
      reply = api.get_capacity(request);
    } catch (const Error& error) {
      if (error.code() == ErrorCode::unsupported) continue;  // such a stream has no cost on record
      throw;
    }
    double room = 0;
    for (const auto& device : reply.devices()) {
      if (device.draining() || !device.shares_hardware_with().empty()) continue;
      room += device.capacity().with_headroom().additional_cameras();
    }
    share += kind.second / std::max(room, 1.0);
  }
  if (share <= 1) return;
  problems.warnings.push_back(fmt::format(
      "together the new cameras need about {} of the room that is left; admission would refuse the import",
      cli::percent(share)));
}

void carry_out(Api& api, const ImportPlan& plan) {
  const auto total = plan.additions.size() + plan.updates.size();
  cli::ProgressBar progress("Importing");
  std::size_t done = 0;
  const auto attempt = [&](const std::string& place, const auto& call) {
    try {
      call();
    } catch (const Error& error) {
      const auto kept = undo(api, plan, done);
      const auto outcome = kept == 0 ? "nothing was changed"
                                     : fmt::format(
                                           "the changes to {} could not be undone, and importing "
                                           "again goes on from there",
                                           cli::counted(kept, "camera"));
      throw Error(error.code(), fmt::format("{}{}; {}", place, error.what(), outcome));
    }
    progress.update(static_cast<double>(++done) / static_cast<double>(total));
  };
  for (const auto& addition : plan.additions) {
    attempt(addition.place, [&] { api.create_camera(addition.request); });
  }
  for (const auto& update : plan.updates) attempt(update.place, [&] { api.update_camera(update.request); });
}

}  // namespace ocelli
