#include <fmt/core.h>

#include "pipeline/media/profile.h"
#include "pipeline/simulator/simulator.h"
#include "service/cli/client.h"
#include "service/cli/common_flags.h"
#include "service/cli/machine_flags.h"
#include "service/cli/planning_commands.h"
#include "service/cli/planning_views.h"
#include "service/cli/process.h"
#include "service/config/serve_options.h"
#include "service/model/convert.h"
#include "service/tools/figures.h"
#include "service/tools/planning/html_report.h"
#include "service/tools/planning/measure.h"

namespace ocelli::cli {
namespace {

namespace fs = std::filesystem;

struct MeasureFlags {
  MachineFlags machine;
  SourceFlags input{.transport = "tcp"};  // its URI may be the path of a clip
  double sample_seconds = 10;
  std::string profile;
  std::string settings;
  std::string decoder = "auto";
  int window_seconds = 20;
  double latency_budget_seconds = 0.2;
  double precision = 0.03;
  int max_cameras = 10000;
  std::string report = "capacity-report.json";
  std::string html = "capacity-report.html";
};

void check_flags(const MeasureFlags& flags, const Client& client, bool from_camera) {
  if (from_camera && !flags.profile.empty())
    throw UsageError("--profile is for a clip; a camera is measured as it sends");
  if (!from_camera && !(flags.input.ca.empty() && flags.input.fingerprint.empty()))
    throw UsageError("--ca and --fingerprint are for a camera, not a clip");
  as_usage([&] { return Address::parse(client.server, "--server"); });
  if (!flags.profile.empty()) as_usage([&] { return parse_profile(flags.profile); });
  const auto same = [](const fs::path& one, const fs::path& other) {
    return fs::weakly_canonical(fs::absolute(one)) == fs::weakly_canonical(fs::absolute(other));
  };
  for (const std::string& output : {flags.report, flags.html}) {
    require_writable(output);
    if (!from_camera && same(output, source_path(flags.input.uri)))
      throw UsageError("a report would replace the clip");
  }
  if (same(flags.report, flags.html)) throw UsageError("--report and --html name the same file");
}

MeasureOptions options_of(const MeasureFlags& flags, const Client& client, bool from_camera) {
  MeasureOptions options{
      .input = from_camera ? source_of(flags.input) : Source{flags.input.uri},
      .sample_length = Seconds(flags.sample_seconds),
      .ramp = {.analysis =
                   to_settings(flags.settings.empty() ? v1::Analysis() : read_settings(flags.settings)),
               .window = std::chrono::seconds(flags.window_seconds),
               .latency_budget = Seconds(flags.latency_budget_seconds)},
      .precision = flags.precision,
      .max_cameras = flags.max_cameras,
      .capacity = capacity_options_of(flags.machine),
      .server = client.server,
      .security = client.security};
  if (!flags.profile.empty()) options.profile = parse_profile(flags.profile);
  if (flags.decoder != "auto") {
    options.ramp.decoder = flags.decoder == "hardware" ? DecoderChoice::hardware : DecoderChoice::software;
  }
  return options;
}

class TerminalListener : public MeasureListener {
 public:
  bool on_progress(const std::string& task, double done) override {
    if (!progress_ || task != task_) progress_.emplace(task_ = task);
    progress_->update(done);
    return !stop_requested();
  }
  void on_task_ended() override { progress_.reset(); }
  void on_decoder_search() override { announce_decoder_search(); }
  void on_estimate(const v1::Measurement& measurement) override {
    stop_on_signal();  // from here on there are steps to save
    remark(fmt::format("Measuring {}, from the estimate of {}.", measurement.profile(),
                       counted(measurement.estimated_cameras(), "camera")));
  }
  void on_step(const v1::Measurement::Step& step) override { remark(step_text(step)); }

 private:
  std::string task_;
  std::optional<ProgressBar> progress_;
};

void measure_capacity(const MeasureFlags& flags, const Client& client, const DeviceOpener& open_device) {
  const bool from_camera = source_kind(flags.input.uri) != SourceKind::file;
  check_flags(flags, client, from_camera);
  const MeasureOptions options = options_of(flags, client, from_camera);
  const auto device = open_local_device(flags.machine, open_device);
  survive_broken_pipes();
  TerminalListener listener;
  const auto [report, finished] = measure_machine(*device, options, listener);

  show(client, report, measurement_text(report));
  OutputFile(flags.report).write(to_json(report, JsonLayout::indented));
  OutputFile(flags.html).write(html_report(report));
  remark(fmt::format("Saved {} and {}.", flags.report, flags.html));
  if (!finished) throw Interrupted();
  if (report.measurement().is_lower_bound() && report.measurement().cameras() == 0) {
    throw Error(ErrorCode::unavailable, "no step was valid: the simulator ran late even with one camera");
  }
}

}  // namespace

void add_measure(const Command& capacity) {
  const auto command = capacity.add_command("measure", "Find the most real-time cameras by running them");
  auto& flags = command.runs(measure_capacity);
  command.text("INPUT", flags.input.uri, "", "A clip, or the URI of a camera to record a sample of")
      .required();
  command.text("--user", flags.input.user, "NAME", "For the camera's login")
      .parsed_by([](const std::string& user) {
        if (user.empty()) throw Error(ErrorCode::invalid_argument, "must not be empty");
      });
  command.text("--password-file", flags.input.password_file, "FILE", "Holds the password, as one line");
  command.text("--ca", flags.input.ca, "FILE.pem",
               "Trust only these authorities with the camera's certificate");
  command.text("--fingerprint", flags.input.fingerprint, "SHA256", "Trust only this certificate")
      .excludes({"--ca"});
  command.choice("--transport", flags.input.transport, {"tcp", "udp"}, "Of RTSP, for recording");
  add_number(command, "--sample", flags.sample_seconds, 1, 600, "Seconds to record of the camera");
  command.text("--profile", flags.profile, "1920x1080@25:h264", "Encode the clip to this first");
  command.text("--settings", flags.settings, "FILE.yaml", "Analysis settings");
  command.choice("--decoder", flags.decoder, {"auto", "hardware", "software"},
                 "auto takes hardware where it can");
  add_machine(command, flags.machine);
  add_number(command, "--window", flags.window_seconds, 2, 600, "Seconds over which each count is judged");
  add_number(command, "--latency-budget", flags.latency_budget_seconds, 0.001, 5,
             "Seconds, for the 99th percentile");
  add_number(command, "--precision", flags.precision, 0, 0.5, "The share to within which the limit is found");
  add_number(command, "--max-cameras", flags.max_cameras, 1, max_simulated_cameras, "Try no more than this");
  command.text("--report", flags.report, "FILE.json", "The report for programs, and for plan --report");
  command.text("--html", flags.html, "FILE.html", "The report for people");
  command.add_server("A service to ask whether the device is in use");
  command.add_json();
  command.add_access();
}

}  // namespace ocelli::cli
