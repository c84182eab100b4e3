#include "service/cli/inventory_commands.h"

#include <fmt/core.h>

#include <algorithm>

#include "pipeline/base/text_file.h"
#include "service/cli/client.h"
#include "service/model/text.h"
#include "service/tools/camera_list.h"
#include "service/tools/figures.h"
#include "service/tools/inventory/camera_file.h"
#include "service/tools/inventory/csv.h"
#include "service/tools/inventory/import_plan.h"
#include "service/tools/table.h"

namespace ocelli::cli {
namespace {

Listing read_listing(const InventoryFlags& flags, Problems& problems) {
  auto listing = CameraFile{flags.file, flags.format}.read(problems);
  if (!flags.defaults.empty()) {
    // What the file of cameras says itself wins.
    auto shared = CameraFile{flags.defaults, "yaml"}.read(problems);
    listing.defaults.settings.merge(shared.defaults.settings);
    listing.groups.merge(shared.groups);
  }
  if (!flags.password_file.empty()) {
    listing.defaults.settings.erase("password_file");
    listing.defaults.settings["password"] = {read_password_file(flags.password_file)};
  }
  return listing;
}

// Throws if there are errors.
void report(const Problems& problems) {
  for (const auto& warning : problems.warnings) remark("ocelli: warning: " + printable(warning));
  if (problems.errors.empty()) return;
  if (problems.errors.size() == 1) {
    throw Error(ErrorCode::invalid_argument, "nothing was changed: " + problems.errors.front());
  }
  for (const auto& error : problems.errors) remark(printable(error));
  throw Error(ErrorCode::invalid_argument,
              fmt::format("nothing was changed, because of {}{}", counted(problems.errors.size(), "error"),
                          problems.full() ? " or more" : ""));
}

std::string value_text(const std::string& text) {
  return text.empty() ? no_value : printable(text);
}

std::string report_text(const v1::ImportReport& report) {
  std::string text;
  for (const auto& change : report.added()) {
    const auto uri =
        std::ranges::find(change.differences(), "uri", &v1::ImportReport::Difference::setting)->after();
    text += fmt::format("{}  {}\n", toned("+ " + change.camera(), Tone::good), uri);
  }
  for (const auto& change : report.updated()) {
    text += toned("~ " + change.camera(), Tone::warning) + "\n";
    for (const auto& difference : change.differences()) {
      const auto how = difference.before() == difference.after()
                           ? "changed"
                           : value_text(difference.before()) + " -> " + value_text(difference.after());
      text += fmt::format("    {}: {}\n", printable(difference.setting()), how);
    }
  }
  text += fmt::format("{} {}, {} {}, {} unchanged", count(report.added_size()),
                      report.dry_run() ? "to add" : "added", count(report.updated_size()),
                      report.dry_run() ? "to update" : "updated", count(report.unchanged_cameras()));
  if (report.unlisted_cameras() > 0) {
    text += fmt::format(", {} not in the file and left alone", count(report.unlisted_cameras()));
  }
  return text + (report.dry_run() ? ". This was a dry run.\n" : ".\n");
}

}  // namespace

void import_cameras(const InventoryFlags& flags, const Client& client) {
  Problems problems;
  const auto listing = read_listing(flags, problems);
  if (listing.cameras.empty() && !problems.errors.empty()) return report(problems);
  if (listing.cameras.empty()) problems.warnings.emplace_back("the file lists no cameras");
  const auto api = connect(client);
  const auto existing = all_cameras(*api).cameras();
  auto plan = plan_import(*api, {existing.begin(), existing.end()}, listing, flags.replace, problems);
  if (flags.dry_run && problems.errors.empty()) check_room(*api, plan, problems);
  report(problems);
  if (!flags.dry_run) carry_out(*api, plan);
  plan.report.set_dry_run(flags.dry_run);
  show(client, plan.report, report_text(plan.report));
}

void export_cameras(const InventoryFlags& flags, const Client& client) {
  const auto list = in_natural_order(all_cameras(*connect(client)));
  std::vector<FlatSettings> cameras;
  std::size_t with_secrets = 0;
  for (const auto& camera : list.cameras()) {
    cameras.push_back(listed_settings(camera));
    if (holds_secret(camera)) ++with_secrets;
  }
  CameraFile{flags.file, flags.format}.write(cameras);
  remark(fmt::format("Exported {}{}.", counted(cameras.size(), "camera"),
                     with_secrets > 0 ? ", without the secrets of " + count(with_secrets) : ""));
}

}  // namespace ocelli::cli
