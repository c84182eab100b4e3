#include <fmt/core.h>

#include "ocelli/v1/report.pb.h"
#include "service/cli/client.h"
#include "service/config/serve_options.h"
#include "service/model/text.h"
#include "service/store/backup.h"
#include "service/store/restore.h"
#include "service/tools/figures.h"

namespace ocelli::cli {
namespace {

struct BackupFlags {
  std::string file;
  std::string config;
  std::string state;
};

std::filesystem::path state_of(const BackupFlags& flags) {
  v1::Config config;
  if (!flags.config.empty()) read_config(flags.config, config);
  if (!flags.state.empty()) config.set_state(flags.state);
  return state_folder_of(config);
}

void backup(const BackupFlags& flags, const Output& output) {
  const auto state = state_of(flags);
  const bool whole = flags.file.ends_with('/') || std::filesystem::is_directory(flags.file);
  const auto summary = (whole ? back_up_to_folder : back_up)(state, flags.file);
  v1::BackupReport report;
  report.set_cameras(summary.cameras);
  report.set_events(summary.events);
  report.set_size_bytes(summary.bytes);
  const auto files = whole ? fmt::format(", with {} of views, evidence and the search record,",
                                         counted(summary.files, "file"))
                           : "";
  show(output, report,
       fmt::format("Saved {} and {}{} from {} to {} ({}).\n", counted(summary.cameras, "camera"),
                   counted(summary.events, "event"), files, printable(state.string()), printable(flags.file),
                   bytes(static_cast<double>(summary.bytes))));
}

void restore_backup(const BackupFlags& flags, const Output& output) {
  const auto state = state_of(flags);
  const auto summary = restore(flags.file, state);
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
  print(fmt::format("Restored {} and {}, with {} of views, evidence and the search record, to {}.\n",
                    counted(summary.cameras, "camera"), counted(summary.events, "event"),
                    counted(summary.files, "file"), printable(state.string())));
  if (summary.set_aside.empty()) return;
  print(
      fmt::format("The earlier state is in {}; delete it once you no longer need it.\n", report.set_aside()));
}

}  // namespace

void add_backup(const Command& program) {
  const auto add = [](const Command& command, auto run, const char* file, const char* help) {
    auto& flags = command.runs(run);
    command.text(file, flags.file, "", help).required();
    command.text("--config", flags.config, "FILE.yaml",
                 "The service's configuration, which names its state folder");
    command.text("--state", flags.state, "DIR", "The service's state folder [~/.local/state/ocelli]");
    command.add_json();
  };
  add(program.add_command("backup", "Copy the cameras and events, also while the service runs"), backup,
      "FILE", "A new file or an earlier backup; FOLDER/ also gets views, evidence and the search record");
  add(program.add_command("restore", "Put a backup in the place of a stopped service's state"),
      restore_backup, "BACKUP", "A file or a folder that 'ocelli backup' made");
}

}  // namespace ocelli::cli
