#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "pipeline/base/text_file.h"
#include "service/cli/client.h"
#include "service/cli/table.h"
#include "service/model/text.h"
#include "service/tools/discovery/discovery.h"
#include "service/tools/discovery/probe.h"
#include "service/tools/figures.h"
#include "service/tools/inventory/camera_export.h"
#include "service/tools/inventory/camera_import.h"
#include "service/tools/inventory/csv.h"

namespace ocelli::cli {
namespace {

void remark_on(const Problems& problems) {
  for (const auto& warning : problems.warnings) remark("ocelli: warning: " + printable(warning));
  if (problems.errors.size() == 1) return;  // the import's own error quotes it
  for (const auto& error : problems.errors) remark(printable(error));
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
    for (const auto& difference : change.differences()) {
      if (difference.setting() == "main_uri") text += fmt::format("    main_uri: {}\n", difference.after());
    }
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

void run_import(const ImportOptions& options, const Client& client) {
  std::optional<ProgressBar> bar;
  const auto progress = [&](double done) { (bar ? *bar : bar.emplace("Importing")).update(done); };
  const auto report = import_cameras(*connect(client), options, {remark_on, progress});
  bar.reset();
  show(client, report, report_text(report));
}

void write_cameras(const CameraFile& file, const std::vector<FlatSettings>& cameras) {
  const auto text = file.text_of(cameras);
  if (text.size() > CameraFile::max_bytes) {
    remark(fmt::format("ocelli: warning: split this file to import it, as it is longer than {} bytes",
                       CameraFile::max_bytes));
  }
  if (file.path == "-") return print(text);
  OutputFile(file.path).write(text);
}

void run_export(const CameraFile& file, const Client& client) {
  const auto [cameras, with_secrets] = export_cameras(*connect(client));
  write_cameras(file, cameras);
  remark(fmt::format("Exported {}{}.", counted(cameras.size(), "camera"),
                     with_secrets > 0 ? ", without the secrets of " + count(with_secrets) : ""));
}

void add_file(const Command& command, CameraFile& file) {
  command.text("FILE", file.path, "", "A .csv or .yaml file, or -").required();
  command.choice("--format", file.format, {"csv", "yaml"}, "The file's format, whatever it is called");
}

struct DiscoverFlags {
  std::vector<std::string> hosts;
  std::string probe = "239.255.255.250:3702";
  std::string from;
  double wait_seconds = 3;
  std::string user;
  std::string password_file;
  std::string stream = "sub";
  std::string output;
};

using Report = v1::DiscoveryReport;

std::vector<Url> find_services(const DiscoverFlags& flags) {
  if (flags.hosts.empty()) {
    return probe_for_cameras(Address::parse(flags.probe, "--probe"), flags.from, Seconds(flags.wait_seconds));
  }
  std::vector<Url> services;
  as_usage([&] { std::ranges::transform(flags.hosts, std::back_inserter(services), service_at); });
  return services;
}

std::string table_of(const Report& report) {
  Table table({"ID", "MODEL", "OFFERED", "URI", "MAIN", "MAIN URI", "ALSO", "PROBLEM"});
  for (const auto& camera : report.cameras()) {
    std::vector<std::string> others;
    for (const auto& stream : camera.streams()) {
      if (stream.uri() == camera.offered().uri() || stream.uri() == camera.main().uri()) continue;
      others.push_back(stream.profile().empty() ? stream.name() : stream.profile());
    }
    table.add({camera.id(),
               camera.model(),
               camera.offered().profile(),
               camera.offered().uri(),
               camera.main().profile(),
               camera.main().uri(),
               join(others, ", "),
               {camera.problem(), Tone::bad}});
  }
  return table.text();
}

void discover(const DiscoverFlags& flags, const Output& output) {
  if (flags.output == "-" && output.json) throw UsageError("--json and --output - both need standard output");
  if (std::isnan(flags.wait_seconds) || flags.wait_seconds <= 0 || flags.wait_seconds > 600) {
    throw UsageError("--wait must be above 0 and at most 600");
  }
  const Login login{flags.user, flags.password_file.empty() ? "" : read_password_file(flags.password_file)};
  const auto services = find_services(flags);
  if (services.empty()) {
    throw Error(ErrorCode::not_found,
                "no camera answered the probe, which reaches one network and passes no router: choose the "
                "network with --from, or name the cameras' hosts");
  }
  const auto report = describe_cameras(services, login, flags.stream == "main");
  const auto cameras = importable(report, flags.user);
  if (flags.output != "-") {
    show(output, report, table_of(report));
  } else {
    for (const auto& camera : report.cameras()) {
      if (!camera.has_offered()) remark(fmt::format("ocelli: {}: {}", camera.address(), camera.problem()));
    }
  }
  if (cameras.empty()) throw Error(ErrorCode::unavailable, "no camera gave the address of a stream");
  if (flags.output.empty()) return;
  write_cameras({flags.output}, cameras);
  if (flags.output == "-") return;
  remark(fmt::format("Wrote {}. To add them: ocelli cameras import {}{}", counted(cameras.size(), "camera"),
                     flags.output,
                     flags.password_file.empty() ? "" : " --password-file " + flags.password_file));
}

}  // namespace

void add_import_and_export(const Command& cameras) {
  const auto in = cameras.add_client_command("import", "Add and update cameras from a CSV or YAML file");
  auto& options = in.runs(run_import);
  add_file(in, options.file);
  in.toggle("--dry-run", options.dry_run, "Only show the difference");
  in.toggle("--replace", options.replace, "Return what the file does not name to its default");
  in.text("--defaults", options.defaults_file, "FILE.yaml", "Defaults and groups for the cameras");
  in.text("--password-file", options.password_file, "FILE",
          "Holds the password of cameras that the file gives none");

  const auto out =
      cameras.add_client_command("export", "Write the cameras to a CSV or YAML file, without secrets");
  add_file(out, out.runs(run_export));
}

void add_discover(const Command& program) {
  const auto command =
      program.add_command("discover", "Find ONVIF cameras and the addresses of their streams");
  auto& flags = command.runs(discover);
  command.list("HOST", flags.hosts, "", "Ask these, and send no probe");
  command.address("--probe", flags.probe, "Where the WS-Discovery probe goes").excludes({"HOST"});
  command.text("--from", flags.from, "ADDRESS", "The local address on the cameras' network")
      .excludes({"HOST"});
  command.number("--wait", flags.wait_seconds, "How long to wait for answers to the probe", "SECONDS");
  const auto user = command.text("--user", flags.user, "NAME", "The user of the cameras' login");
  command.text("--password-file", flags.password_file, "FILE", "Holds the password, as one line")
      .needs("--user");
  user.needs("--password-file");
  command.choice("--stream", flags.stream, {"sub", "main"},
                 "Which stream to analyse; with sub, the main one is for evidence");
  command.text("-o,--output", flags.output, "FILE", "A .csv or .yaml file for cameras import, or -");
  command.add_json();
}

}  // namespace ocelli::cli
