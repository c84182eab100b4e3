#include <fmt/core.h>

#include <algorithm>

#include "ocelli/v1/report.pb.h"
#include "service/cli/commands.h"
#include "service/config/serve_options.h"
#include "service/model/json.h"
#include "service/model/text.h"
#include "service/tools/doctor/check.h"
#include "service/tools/figures.h"
#include "service/tools/output.h"
#include "service/tools/table.h"

namespace ocelli::cli {
namespace {

using Verdict = Check::Verdict;

// Where the file is bad, the rest is checked with the defaults.
ServeOptions options_of(const DoctorFlags& flags, std::vector<Check>& checks) {
  const auto with_flags = [&](v1::Config config) {
    if (!flags.state.empty()) config.set_state(flags.state);
    if (!flags.device.empty()) {
      config.clear_device();
      config.add_device(flags.device);
    }
    return to_options(config);
  };
  if (flags.config.empty()) return with_flags({});
  try {
    v1::Config config;
    const auto origin = read_config(flags.config, config);
    auto options = origin.blame([&] { return with_flags(config); });
    checks.push_back({"configuration", Verdict::ok, flags.config + " is valid"});
    return options;
  } catch (const Error& error) {
    checks.push_back({"configuration", Verdict::failed, error.what(), "correct the file"});
    return with_flags({});
  }
}

std::string table_of(const std::vector<Check>& checks) {
  const std::array<Cell, 3> verdicts = {
      {{"ok", Tone::good}, {"warning", Tone::warning}, {"FAILED", Tone::bad}}};
  Table table({"", "", ""});
  for (const auto& check : checks) {
    table.add({verdicts.at(static_cast<std::size_t>(check.verdict)), check.name, printable(check.detail)});
    if (!check.fix.empty()) table.add({"", "", "fix: " + printable(check.fix)});
  }
  return table.text();
}

v1::DoctorReport report_of(const std::vector<Check>& checks, bool healthy) {
  v1::DoctorReport report;
  report.set_healthy(healthy);
  for (const auto& check : checks) {
    auto& entry = *report.add_checks();
    entry.set_name(check.name);
    entry.set_verdict(static_cast<v1::DoctorReport::Verdict>(static_cast<int>(check.verdict) + 1));
    entry.set_detail(printable(check.detail));
    entry.set_fix(printable(check.fix));
  }
  return report;
}

}  // namespace

void doctor(const DoctorFlags& flags, const Output& output, const DeviceOpener& open_device) {
  std::vector<Check> checks;
  const auto options = options_of(flags, checks);
  for (auto& check : check_devices(options.devices, options.every_gpu, open_device)) {
    checks.push_back(std::move(check));
  }
  checks.push_back(check_plugins());
  checks.push_back(check_descriptors());
  checks.push_back(check_state_folder(options.state));

  const auto failures = std::ranges::count(checks, Verdict::failed, &Check::verdict);
  print(output.json ? to_json(report_of(checks, failures == 0), JsonLayout::indented) : table_of(checks));
  if (failures > 0) throw Error(ErrorCode::failed_precondition, counted(failures, "check") + " failed");
}

}  // namespace ocelli::cli
