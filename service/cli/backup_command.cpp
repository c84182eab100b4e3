#include <fmt/core.h>

#include "ocelli/v1/report.pb.h"
#include "service/cli/commands.h"
#include "service/config/serve_options.h"
#include "service/model/json.h"
#include "service/model/text.h"
#include "service/store/backup.h"
#include "service/store/restore.h"
#include "service/tools/figures.h"
#include "service/tools/output.h"

namespace ocelli::cli {
namespace {

std::filesystem::path state_of(const BackupFlags& flags) {
  v1::Config config;
  if (!flags.config.empty()) read_config(flags.config, config);
  if (!flags.state.empty()) config.set_state(flags.state);
  return state_folder_of(config);
}

}  // namespace

void backup(const BackupFlags& flags, const Output& output) {
  const auto state = state_of(flags);
  const bool whole = flags.file.ends_with('/') || std::filesystem::is_directory(flags.file);
  const auto summary = (whole ? back_up_to_folder : back_up)(state, flags.file);
  v1::BackupReport report;
  report.set_cameras(summary.cameras);
  report.set_events(summary.events);
  report.set_size_bytes(summary.bytes);
  const auto files =
      whole ? fmt::format(", with {} of views and evidence,", counted(summary.files, "file")) : "";
  print(output.json
            ? to_json(report, JsonLayout::indented)
            : fmt::format("Saved {} and {}{} from {} to {} ({}).\n", counted(summary.cameras, "camera"),
                          counted(summary.events, "event"), files, printable(state.string()),
                          printable(flags.file), bytes(static_cast<double>(summary.bytes))));
}

void restore(const BackupFlags& flags, const Output& output) {
  const auto state = state_of(flags);
  const auto summary = ocelli::restore(flags.file, state);
  v1::RestoreReport report;
  report.set_cameras(summary.cameras);
  report.set_events(summary.events);
  report.set_files(summary.files);
  report.set_set_aside(printable(summary.set_aside.string()));
  for (const auto& warning : summary.warnings) {
    report.add_warnings(warning);
    remark("ocelli: warning: " + warning);
  }
  if (output.json) return print(to_json(report, JsonLayout::indented));
  print(fmt::format("Restored {} and {}, with {} of views and evidence, to {}.\n",
                    counted(summary.cameras, "camera"), counted(summary.events, "event"),
                    counted(summary.files, "file"), printable(state.string())));
  if (summary.set_aside.empty()) return;
  print(
      fmt::format("The earlier state is in {}; delete it once you no longer need it.\n", report.set_aside()));
}

}  // namespace ocelli::cli
