#include <algorithm>
#include <array>

#include "service/cli/client.h"
#include "service/cli/common_flags.h"
#include "service/cli/table.h"
#include "service/tools/doctor/doctor.h"
#include "service/tools/figures.h"

namespace ocelli::cli {
namespace {

struct HealthFlags {
  std::string http{default_http_address};
  bool ready = false;
};

std::string table_of(const v1::DoctorReport& report) {
  const std::array<Cell, 3> verdicts = {
      {{"ok", Tone::good}, {"warning", Tone::warning}, {"FAILED", Tone::bad}}};
  Table table({"", "", ""});
  for (const auto& check : report.checks()) {
    table.add({verdicts.at(check.verdict() - v1::DoctorReport::OK), check.name(), check.detail()});
    if (!check.fix().empty()) table.add({"", "", "fix: " + check.fix()});
  }
  return table.text();
}

void doctor(const DoctorOptions& flags, const Output& output, const DeviceOpener& open_device) {
  const auto report = examine_machine(flags, open_device);
  show(output, report, table_of(report));
  const auto failures =
      std::ranges::count(report.checks(), v1::DoctorReport::FAILED, &v1::DoctorReport::Check::verdict);
  if (failures > 0) throw Error(ErrorCode::failed_precondition, counted(failures, "check") + " failed");
}

void check_health(const HealthFlags& flags, const Output& /*output*/) {
  require_health(Address::parse(flags.http, "--http"), flags.ready ? "/readyz" : "/healthz");
  print("ok\n");
}

}  // namespace

void add_doctor(const Command& program) {
  const auto command = program.add_command("doctor", "Check that this machine can run the service");
  auto& flags = command.runs(doctor);
  command.text("--config", flags.config, "FILE.yaml", "Check this file, its devices and its state folder");
  add_device_list(command, flags.device, "The devices to check");
  add_model(command, flags.model);
  command.text("--state", flags.state, "DIR", "The state folder to check [~/.local/state/ocelli]");
  command.add_json();
}

void add_health(const Command& program) {
  const auto command =
      program.add_command("health", "Ask a running service whether it is well, with no credentials");
  auto& flags = command.runs(check_health);
  command.address("--http", flags.http, "The service's HTTP address").or_from_environment("OCELLI_HTTP");
  command.toggle("--ready", flags.ready, "Ask /readyz in place of /healthz");
}

}  // namespace ocelli::cli
