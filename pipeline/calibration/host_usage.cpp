#include "pipeline/calibration/host_usage.h"

#include <malloc.h>
#include <sys/resource.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <sstream>
#include <string>

#include "pipeline/base/interrupt_cores.h"

namespace ocelli {
namespace {

// From a line such as "VmRSS:  1234 kB".
double bytes_in(const char* path, std::string_view label) {
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) {
    if (line.starts_with(label)) return std::stod(line.substr(label.size())) * 1024;
  }
  return 0;
}

double resident_bytes() {
  return bytes_in("/proc/self/status", "VmRSS:");
}

Seconds idle_cpu_time() {
  const Cores allowed = process_affinity();
  double ticks = 0;
  std::ifstream file("/proc/stat");
  for (std::string line; std::getline(file, line) && line.starts_with("cpu");) {
    if (line.starts_with("cpu ")) continue;  // the sum of all
    std::istringstream fields(line.substr(3));
    int core = 0;
    double user = 0;
    double nice = 0;
    double system = 0;
    double idle = 0;
    double waiting = 0;
    if (fields >> core >> user >> nice >> system >> idle >> waiting && allowed.contains(core)) {
      ticks += idle + waiting;
    }
  }
  return Seconds(ticks / static_cast<double>(sysconf(_SC_CLK_TCK)));
}

double open_descriptors(double limit) {
  std::error_code error;
  const std::filesystem::directory_iterator entries("/proc/self/fd", error);
  if (error == std::errc::too_many_files_open) return limit;
  return static_cast<double>(std::distance(entries, {}));
}

}  // namespace

double held_bytes() {
  malloc_trim(0);
  return resident_bytes();
}

HostUsage host_usage() {
  rlimit files{};
  getrlimit(RLIMIT_NOFILE, &files);
  const auto limit = static_cast<double>(files.rlim_cur);
  return {.cpu = process_cpu_time(),
          .idle_cpu = idle_cpu_time(),
          .resident_bytes = resident_bytes(),
          .available_bytes = bytes_in("/proc/meminfo", "MemAvailable:"),
          .descriptors = open_descriptors(limit),
          .descriptor_limit = limit};
}

}  // namespace ocelli
