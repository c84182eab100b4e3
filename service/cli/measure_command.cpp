#include <fmt/core.h>

#include "pipeline/media/profile.h"
#include "service/cli/camera_source.h"
#include "service/cli/client.h"
#include "service/cli/machine_flags.h"
#include "service/cli/planning_views.h"
#include "service/config/serve_options.h"
#include "service/model/convert.h"
#include "service/tools/figures.h"
#include "service/tools/planning/html_report.h"
#include "service/tools/planning/measure.h"
#include "service/tools/process.h"

namespace ocelli::cli {
namespace {

namespace fs = std::filesystem;

void check_flags(const MeasureFlags& flags, const Client& client, bool from_camera) {
  if (from_camera && !flags.profile.empty())
    throw UsageError("--profile is for a clip; a camera is measured as it sends");
  if (!from_camera && !(flags.ca.empty() && flags.fingerprint.empty()))
    throw UsageError("--ca and --fingerprint are for a camera, not a clip");
  try {
    Address::parse(client.server, "--server");
    if (!flags.profile.empty()) parse_profile(flags.profile);
  } catch (const Error& error) {
    throw UsageError(error.what());
  }
  const auto same = [](const fs::path& one, const fs::path& other) {
    return fs::weakly_canonical(fs::absolute(one)) == fs::weakly_canonical(fs::absolute(other));
  };
  for (const std::string& output : {flags.report, flags.html}) {
    require_writable(output);
    if (!from_camera && same(output, source_path(flags.input)))
      throw UsageError("a report would replace the clip");
  }
  if (same(flags.report, flags.html)) throw UsageError("--report and --html name the same file");
}

MeasureOptions options_of(const MeasureFlags& flags, const Client& client, bool from_camera) {
  MeasureOptions options{
      .input = {flags.input},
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
  if (from_camera) {
    options.input = source_of({.uri = flags.input,
                               .user = flags.user,
                               .password_file = flags.password_file,
                               .ca = flags.ca,
                               .fingerprint = flags.fingerprint,
                               .transport = flags.transport});
  }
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

}  // namespace

void measure_capacity(const MeasureFlags& flags, const Client& client, const DeviceOpener& open_device) {
  const bool from_camera = source_kind(flags.input) != SourceKind::file;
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

}  // namespace ocelli::cli
