#include "service/tools/inventory/camera_import.h"

#include <fmt/core.h>

#include "pipeline/base/text_file.h"
#include "service/tools/camera_list.h"
#include "service/tools/figures.h"
#include "service/tools/inventory/import_plan.h"

namespace ocelli {
namespace {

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
