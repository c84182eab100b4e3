#include "service/cli/planning_commands.h"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include "pipeline/resources/resource_pool.h"
#include "pipeline/simulator/simulator.h"
#include "service/model/text.h"

namespace ocelli::cli {
namespace {

CLI::Option* add_name(CLI::App& app, const char* name, std::string& value, const char* type,
                      const char* help) {
  return app.add_option(name, value, help)
      ->type_name(type)
      ->default_str(value)
      ->check([](const std::string& text) { return std::string(text.empty() ? "must not be empty" : ""); });
}

void add_one_of(CLI::App& app, const char* name, std::string& value, const std::vector<std::string>& choices,
                const char* help) {
  add_name(app, name, value, join(choices, "|").c_str(), help)
      ->transform(CLI::IsMember(choices, CLI::ignore_case).description(""));
}

// Unlike CLI::Range, it refuses NaN.
template <typename T>
CLI::Option* add_number(CLI::App& app, const char* name, T& value, double low, double high,
                        const char* help) {
  return app.add_option(name, value, help)
      ->capture_default_str()
      ->check([low, high](const std::string& text) {
        const double number = std::strtod(text.c_str(), nullptr);
        if (number >= low && number <= high) return std::string();
        return "must be from " + CLI::detail::to_string(low) + " to " + CLI::detail::to_string(high);
      });
}

void add_machine(CLI::App& command, MachineFlags& flags) {
  add_one_of(command, "--device", flags.device, {"auto", "cpu", "cuda"},
             "auto takes the GPU if there is one");
  add_number(command, "--gpu", flags.gpu, 0, max_gpu, "Which GPU, counted from 0");
  add_name(command, "--state", flags.state, "DIR", "Where calibration is cached [~/.local/state/ocelli]");
  command.add_flag_callback(
      "--no-sharing", [&flags] { flags.share_decoders = false; }, "Give every stream its own decoder");
}

void add_plan(CLI::App& capacity, Client& client, const DeviceOpener& open_device) {
  const auto flags = std::make_shared<PlanFlags>();
  auto& command = *capacity.add_subcommand("plan", "Say how many devices a mix of cameras needs");
  command.callback([flags, &client, &open_device] { plan_capacity(*flags, client, open_device); });
  command.add_option("MIX", flags->mix, "Groups such as 500x1920x1080@25:h264, or YAML files of groups")
      ->type_name("")
      ->required();
  add_name(command, "--settings", flags->settings, "FILE.yaml",
           "Analysis settings, for groups without their own");
  add_number(command, "--headroom", flags->headroom, 0, max_headroom,
             "The share of every limit to leave free");
  add_number(command, "--spare", flags->spare, 0, 1000, "Devices to add, to stand in for one that fails");
  add_number(command, "--cores", flags->cores, 0.1, 4096,
             "Host cores for each device [those of the machine]");
  command.add_flag("--simulated", flags->simulated,
                   "Count a simulator that sends the cameras from the same host");
  add_machine(command, flags->machine);
  add_name(command, "--save", flags->save, "FILE.json", "Save this machine's report, to plan with elsewhere");
  add_name(command, "--report", flags->report, "FILE.json", "Plan for the machine of this saved report")
      ->excludes("--device", "--gpu", "--state", "--save");
  command.add_flag("--json", client.json, "Print JSON");
}

void add_measure(CLI::App& capacity, Client& client, const DeviceOpener& open_device) {
  const auto flags = std::make_shared<MeasureFlags>();
  auto& command = *capacity.add_subcommand("measure", "Find the most real-time cameras by running them");
  command.callback([flags, &client, &open_device] { measure_capacity(*flags, client, open_device); });
  add_name(command, "INPUT", flags->input, "", "A clip, or the URI of a camera to record a sample of")
      ->required();
  add_name(command, "--user", flags->user, "NAME", "For the camera's login");
  add_name(command, "--password-file", flags->password_file, "FILE", "Holds the password, as one line");
  add_name(command, "--ca", flags->ca, "FILE.pem",
           "Trust only these authorities with the camera's certificate");
  add_name(command, "--fingerprint", flags->fingerprint, "SHA256", "Trust only this certificate")
      ->excludes("--ca");
  add_one_of(command, "--transport", flags->transport, {"tcp", "udp"}, "Of RTSP, for recording");
  add_number(command, "--sample", flags->sample_seconds, 1, 600, "Seconds to record of the camera");
  add_name(command, "--profile", flags->profile, "1920x1080@25:h264", "Encode the clip to this first");
  add_name(command, "--settings", flags->settings, "FILE.yaml", "Analysis settings");
  add_one_of(command, "--decoder", flags->decoder, {"auto", "hardware", "software"},
             "auto takes hardware where it can");
  add_machine(command, flags->machine);
  add_number(command, "--window", flags->window_seconds, 2, 600, "Seconds over which each count is judged");
  add_number(command, "--latency-budget", flags->latency_budget_seconds, 0.001, 5,
             "Seconds, for the 99th percentile");
  add_number(command, "--precision", flags->precision, 0, 0.5,
             "The share to within which the limit is found");
  add_number(command, "--max-cameras", flags->max_cameras, 1, max_simulated_cameras, "Try no more than this");
  add_name(command, "--report", flags->report, "FILE.json", "The report for programs, and for plan --report");
  add_name(command, "--html", flags->html, "FILE.html", "The report for people");
  add_name(command, "--server", client.server, "HOST:PORT", "A service to ask whether the device is in use");
  command.add_flag("--json", client.json, "Print JSON");
}

}  // namespace

void add_planning_commands(CLI::App& capacity, Client& client, const DeviceOpener& open_device) {
  capacity.require_subcommand(0, 1);
  add_measure(capacity, client, open_device);
  add_plan(capacity, client, open_device);
}

}  // namespace ocelli::cli
