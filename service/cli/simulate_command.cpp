#include <fmt/core.h>

#include "ocelli/v1/report.pb.h"
#include "pipeline/calibration/presence.h"
#include "pipeline/simulator/simulator.h"
#include "pipeline/simulator/simulator_clip.h"
#include "service/cli/command.h"
#include "service/cli/common_flags.h"
#include "service/cli/output.h"
#include "service/cli/process.h"
#include "service/model/json.h"
#include "service/tools/figures.h"
#include "vision/error.h"

namespace ocelli::cli {
namespace {

struct SimulateFlags {
  std::string clip;
  int cameras = 1;
  std::string profile;
  std::string listen = "127.0.0.1:8554";
  double report_seconds = 10;
};

std::vector<AccessUnit> load_clip(const SimulateFlags& flags) {
  ClipPreparation preparation;
  if (!flags.profile.empty()) preparation.profile = parse_profile(flags.profile);
  std::optional<ProgressBar> progress;
  preparation.on_progress = [&](double done) {
    if (stop_requested()) throw Error(ErrorCode::unavailable, "interrupted while encoding the clip");
    if (!progress) {
      remark("Encoding the clip once; later runs find it in the cache.");
      progress.emplace("Encoding");
    }
    progress->update(done);
  };
  return prepare_clip(flags.clip, preparation);
}

std::string status_text(const v1::SimulatorReport& report) {
  return fmt::format("{} {}: {} of {} playing, {} sent, {} dropped, lateness p99 {}, worst {}\n",
                     report.stopped() ? "Stopped after" : "After", duration(report.elapsed_seconds()),
                     count(report.playing_cameras()), count(report.cameras()),
                     counted(report.sent_frames(), "frame"), count(report.dropped_frames()),
                     duration(report.lateness_p99_seconds()), duration(report.lateness_max_seconds()));
}

void simulate(const SimulateFlags& flags, const Output& output) {
  stop_on_signal();
  survive_broken_pipes();
  auto clip = load_clip(flags);
  v1::SimulatorReport report;
  report.set_profile(to_string(profile_of(clip)));
  report.set_cameras(flags.cameras);
  const Simulator simulator(std::move(clip), {.cameras = flags.cameras, .listen = flags.listen});
  const Presence presence(Presence::simulator);  // a service on this host then counts what sending takes
  const auto start = std::chrono::steady_clock::now();

  auto text = fmt::format("Serving {} of {}:\n", counted(flags.cameras, "camera"), report.profile());
  for (int camera = 1; camera <= flags.cameras; ++camera) {
    report.add_uris(simulator.uri(camera));
    text += simulator.uri(camera) + "\n";
  }
  print(output.json ? to_json(report, JsonLayout::one_line) : text);
  report.clear_uris();

  while (!report.stopped()) {
    report.set_stopped(wait_for_stop(Seconds(flags.report_seconds)));
    const auto status = simulator.status();
    report.set_playing_cameras(status.playing);
    report.set_sent_frames(status.sent);
    report.set_dropped_frames(status.dropped);
    report.set_lateness_p99_seconds(status.lateness_p99.count());
    report.set_lateness_max_seconds(status.lateness_max.count());
    report.set_elapsed_seconds(Seconds(std::chrono::steady_clock::now() - start).count());
    print(output.json ? to_json(report, JsonLayout::one_line) : status_text(report));
  }
}

}  // namespace

void add_simulate(const Command& program) {
  const auto command =
      program.add_command("simulate", "Serve a clip in a loop as RTSP cameras /cam1, /cam2 ...");
  auto& flags = command.runs(simulate);
  command.text("CLIP", flags.clip, "", "An MP4, MKV, AVI or TS file").required();
  command.number("--cameras", flags.cameras, "How many cameras, each at its own point in the clip")
      .range(1, max_simulated_cameras);
  add_profile(command, flags.profile, "Encode the clip to this first; the result is cached");
  command.address("--listen", flags.listen, "Where it serves; port 0 takes a free one");
  command
      .number("--report-every", flags.report_seconds, "The time between reports of how late its frames were",
              "SECONDS")
      .range(0.1, 86400.0);
  command.add_json();
}

}  // namespace ocelli::cli
