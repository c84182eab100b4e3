#include "service/cli/planning_commands.h"

#include <fmt/core.h>

#include "pipeline/resources/resource_pool.h"
#include "pipeline/simulator/simulator.h"
#include "service/cli/command.h"

namespace ocelli::cli {
namespace {

// Unlike Flag::range(), it refuses NaN.
template <typename Number>
void add_number(const Command& command, const char* name, Number& value, double low, double high,
                const char* help) {
  command.number(name, value, help).parsed_by([low, high](const std::string& text) {
    const double number = std::strtod(text.c_str(), nullptr);
    if (number >= low && number <= high) return;
    throw Error(ErrorCode::invalid_argument, fmt::format("must be from {:g} to {:g}", low, high));
  });
}

void add_machine(const Command& command, MachineFlags& flags) {
  command.choice("--device", flags.device, {"auto", "cpu", "cuda"}, "auto takes the GPU if there is one");
  add_number(command, "--gpu", flags.gpu, 0, max_gpu, "Which GPU, counted from 0");
  command.text("--state", flags.state, "DIR", "Where calibration is cached [~/.local/state/ocelli]");
  command.toggle_off("--no-sharing", flags.share_decoders, "Give every stream its own decoder");
}

void add_plan(const Command& capacity) {
  const auto command = capacity.add_command("plan", "Say how many devices a mix of cameras needs");
  auto& flags = command.runs(plan_capacity);
  command.list("MIX", flags.mix, "", "Groups such as 500x1920x1080@25:h264, or YAML files of groups")
      .required();
  command.text("--settings", flags.settings, "FILE.yaml", "Analysis settings, for groups without their own");
  add_number(command, "--headroom", flags.headroom, 0, max_headroom,
             "The share of every limit to leave free");
  add_number(command, "--spare", flags.spare, 0, 1000, "Devices to add, to stand in for one that fails");
  add_number(command, "--cores", flags.cores, 0.1, 4096, "Host cores for each device [those of the machine]");
  command.toggle("--simulated", flags.simulated,
                 "Count a simulator that sends the cameras from the same host");
  add_machine(command, flags.machine);
  command.text("--save", flags.save, "FILE.json", "Save this machine's report, to plan with elsewhere");
  command.text("--report", flags.report, "FILE.json", "Plan for the machine of this saved report")
      .excludes({"--device", "--gpu", "--state", "--save"});
  command.add_json();
}

void add_measure(const Command& capacity) {
  const auto command = capacity.add_command("measure", "Find the most real-time cameras by running them");
  auto& flags = command.runs(measure_capacity);
  command.text("INPUT", flags.input, "", "A clip, or the URI of a camera to record a sample of").required();
  command.text("--user", flags.user, "NAME", "For the camera's login");
  command.text("--password-file", flags.password_file, "FILE", "Holds the password, as one line");
  command.text("--ca", flags.ca, "FILE.pem", "Trust only these authorities with the camera's certificate");
  command.text("--fingerprint", flags.fingerprint, "SHA256", "Trust only this certificate")
      .excludes({"--ca"});
  command.choice("--transport", flags.transport, {"tcp", "udp"}, "Of RTSP, for recording");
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

}  // namespace

void add_planning_commands(const Command& capacity) {
  add_measure(capacity);
  add_plan(capacity);
}

}  // namespace ocelli::cli
