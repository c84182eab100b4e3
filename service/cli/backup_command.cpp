#include <fmt/core.h>

#include "ocelli/v1/report.pb.h"
#include "service/cli/commands.h"
#include "service/cli/figures.h"
#include "service/cli/output.h"
#include "service/config/serve_options.h"
#include "service/messages/json.h"
#include "service/messages/text.h"
#include "service/store/backup.h"

namespace ocelli::cli {

void backup(const BackupFlags& flags, const Output& output) {
  v1::Config config;
  if (!flags.config.empty()) read_config(flags.config, config);
  if (!flags.state.empty()) config.set_state(flags.state);
  const bool whole = flags.file.ends_with('/') || std::filesystem::is_directory(flags.file);
  const auto summary = (whole ? back_up_to_folder : back_up)(state_folder_of(config), flags.file);
  v1::BackupReport report;
  report.set_cameras(summary.cameras);
  report.set_events(summary.events);
  report.set_size_bytes(summary.bytes);
  const auto files =
      whole ? fmt::format(", with {} of views and evidence,", counted(summary.files, "file")) : "";
  print(output.json ? to_json(report, JsonLayout::indented)
                    : fmt::format("Saved {} and {}{} to {} ({}).\n", counted(summary.cameras, "camera"),
                                  counted(summary.events, "event"), files, printable(flags.file),
                                  bytes(static_cast<double>(summary.bytes))));
}

}  // namespace ocelli::cli
