#pragma once

#include <optional>
#include <string>
#include <vector>

#include "service/cli/command.h"

// `ocelli capacity measure` and `plan`. An empty string was not given.
namespace ocelli::cli {

// The device of this machine, and where its calibration is cached.
struct MachineFlags {
  std::string device = "auto";
  int gpu = 0;
  std::string state;
  bool share_decoders = true;
};

struct PlanFlags {
  MachineFlags machine;
  std::vector<std::string> mix;  // COUNTxPROFILE, or a YAML file
  std::string settings;
  std::string report;
  std::string save;
  double headroom = 0.1;
  int spare = 1;
  std::optional<double> cores;
  bool simulated = false;
};
void plan_capacity(const PlanFlags& flags, const Output& output, const DeviceOpener& open_device);

struct MeasureFlags {
  MachineFlags machine;
  std::string input;
  std::string user;
  std::string password_file;
  std::string ca;  // a file
  std::string fingerprint;
  std::string transport = "tcp";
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
void measure_capacity(const MeasureFlags& flags, const Client& client, const DeviceOpener& open_device);

void add_planning_commands(const Command& capacity);

}  // namespace ocelli::cli
