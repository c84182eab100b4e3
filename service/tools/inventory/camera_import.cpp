#include "service/tools/inventory/camera_import.h"

#include <fmt/core.h>
#include <google/protobuf/empty.pb.h>

#include <ranges>

#include "ocelli/v1/device.pb.h"
#include "pipeline/base/text_file.h"
#include "pipeline/media/profile.h"
#include "service/model/names.h"
#include "service/model/text.h"
#include "service/tools/camera_list.h"
#include "service/tools/figures.h"
#include "service/tools/inventory/import_plan.h"

namespace ocelli {
namespace {

// A call that succeeded, and the etag that it left: taking it back must not undo what anyone has done since.
struct Done {
  std::string name;
  std::string etag;
  const ImportPlan::Update* update = nullptr;  // null for an addition
};

void take_back(Api& api, const Done& done) {
  if (done.update == nullptr) {
    v1::DeleteCameraRequest request;
    request.set_name(done.name);
    request.set_etag(done.etag);
    api.call<google::protobuf::Empty>(request);
    return;
  }
  v1::UpdateCameraRequest request;
  *request.mutable_camera() = done.update->before;
  request.mutable_camera()->set_etag(done.etag);
  *request.mutable_update_mask() = done.update->request.update_mask();
  api.call<v1::Camera>(request);
}

std::string named(std::vector<std::string> ids) {
  constexpr std::size_t most = 10;
  const auto all = cli::counted(ids.size(), "camera");
  if (ids.size() > most) {
    ids.resize(most);
    ids.emplace_back("...");
  }
  return fmt::format("{} ({})", all, join(ids, ", "));
}

// Says what stays changed.
std::string undo(Api& api, const std::vector<Done>& calls) {
  std::vector<std::string> edited;
  std::vector<std::string> kept;
  bool reachable = true;
  for (const Done& done : calls | std::views::reverse) {
    try {
      if (reachable && (done.update == nullptr || done.update->reversible)) {
        take_back(api, done);
      } else {
        kept.push_back(camera_id(done.name));
      }
    } catch (const Error& error) {
      reachable = error.code() != ErrorCode::unavailable;
      if (error.code() != ErrorCode::not_found)
        (error.code() == ErrorCode::conflict ? edited : kept).push_back(camera_id(done.name));
    }
  }
  std::vector<std::string> parts;
  if (!edited.empty())
    parts.push_back("the changes to " + named(edited) + " stay, as someone else has edited them since");
  if (!kept.empty()) parts.push_back("the changes to " + named(kept) + " could not be undone");
  return parts.empty() ? "" : join(parts, "; ") + ", and importing again goes on from there";
}

// Asks how many of its streams and its kinds of evidence fit.
v1::GetCapacityRequest question_about(const v1::Camera& camera) {
  v1::GetCapacityRequest request;
  request.set_profile(camera.profile());
  if (!camera.main_uri().empty())
    request.set_main_profile(camera.main_profile().empty() ? to_string(StreamInfo{}) : camera.main_profile());
  *request.mutable_evidence() = camera.evidence();
  request.mutable_evidence()->set_picture(camera.evidence().picture());
  request.mutable_evidence()->set_clip(camera.evidence().clip());
  return request;
}

// The service checks cameras one by one, so each may fit although all together do not. Warns of that.
void check_room(Api& api, const ImportPlan& plan, Problems& problems) {
  // Cameras of one kind are counted with the settings of the first, as zones and the like cost little.
  std::map<std::string, std::pair<const v1::Camera*, int>> kinds;
  for (const auto& addition : plan.additions) {
    const auto& camera = addition.request.camera();
    if (camera.profile().empty() || addition.request.force()) continue;
    ++kinds.try_emplace(question_about(camera).SerializeAsString(), &camera, 0).first->second.second;
  }
  double share = 0;
  for (const auto& kind : kinds | std::views::values) {
    v1::GetCapacityRequest request = question_about(*kind.first);
    request.set_decoder(kind.first->decoder());
    *request.mutable_analysis() = kind.first->analysis();
    v1::GetCapacityResponse reply;
    try {
      reply = api.call<v1::GetCapacityResponse>(request);
    } catch (const Error& error) {
      if (error.code() == ErrorCode::unsupported) continue;  // such a stream has no cost on record
      throw;
    }
    double room = 0;
    for (const auto& device : reply.devices()) {
      if (device.draining()) continue;
      room += device.capacity().with_headroom().additional_cameras();
    }
    share += kind.second / std::max(room, 1.0);
  }
  if (share <= 1) return;
  problems.warnings.push_back(fmt::format(
      "together the new cameras need about {} of the room that is left; admission would refuse the import",
      cli::percent(share)));
}

// If a call fails, undoes those before it, and throws an Error that says what was left changed.
void carry_out(Api& api, const ImportPlan& plan, const std::function<void(double done)>& progress) {
  const auto total = plan.additions.size() + plan.updates.size();
  std::vector<Done> done;
  const auto attempt = [&](const std::string& place, const ImportPlan::Update* update, const auto& call) {
    try {
      const v1::Camera camera = call();
      done.push_back({camera.name(), camera.etag(), update});
    } catch (const Error& error) {
      auto outcome = undo(api, done);
      // A call without an answer may have been carried out.
      if (outcome.empty())
        outcome =
            error.code() == ErrorCode::unavailable ? "no other camera was changed" : "nothing was changed";
      throw Error(error.code(), fmt::format("{}{}; {}", place, error.what(), outcome));
    }
    progress(static_cast<double>(done.size()) / static_cast<double>(total));
  };
  for (const auto& addition : plan.additions) {
    attempt(addition.place, nullptr, [&] { return api.call<v1::Camera>(addition.request); });
  }
  for (const auto& update : plan.updates)
    attempt(update.place, &update, [&] { return api.call<v1::Camera>(update.request); });
}

Listing read_listing(const ImportOptions& options, Problems& problems) {
  auto listing = options.file.read(problems);
  if (!options.defaults_file.empty()) {
    auto shared = CameraFile{options.defaults_file, "yaml"}.read(problems);
    listing.defaults.settings.merge(shared.defaults.settings);
    listing.groups.merge(shared.groups);
  }
  if (!options.password_file.empty()) {
    listing.defaults.settings.erase("password_file");
    listing.defaults.settings["password"] = {read_password_file(options.password_file)};
  }
  return listing;
}

ImportPlan checked_plan(Api& api, const ImportOptions& options, Problems& problems) {
  const auto listing = read_listing(options, problems);
  if (listing.cameras.empty() && !problems.errors.empty()) return {};
  if (listing.cameras.empty()) problems.warnings.emplace_back("the file lists no cameras");
  const auto existing = cli::all_cameras(api).cameras();
  auto plan = plan_import(api, {existing.begin(), existing.end()}, listing, options.replace, problems);
  if (options.dry_run && problems.errors.empty()) check_room(api, plan, problems);
  return plan;
}

void require_no_errors(const Problems& problems) {
  if (problems.errors.empty()) return;
  if (problems.errors.size() == 1) {
    throw Error(ErrorCode::invalid_argument, "nothing was changed: " + problems.errors.front());
  }
  throw Error(ErrorCode::invalid_argument,
              fmt::format("nothing was changed, because of {}{}",
                          cli::counted(problems.errors.size(), "error"), problems.full() ? " or more" : ""));
}

}  // namespace

v1::ImportReport import_cameras(Api& api, const ImportOptions& options, const ImportListener& listener) {
  Problems problems;
  auto plan = checked_plan(api, options, problems);
  listener.checked(problems);
  require_no_errors(problems);
  if (!options.dry_run) carry_out(api, plan, listener.progress);
  plan.report.set_dry_run(options.dry_run);
  return std::move(plan.report);
}

}  // namespace ocelli
