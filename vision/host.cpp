#include "vision/host.h"

#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <fstream>
#include <string>
#include <vector>

namespace ocelli {
namespace {

namespace fs = std::filesystem;

// The numbers at the start of a file; none where it is missing or says "max".
std::vector<double> numbers_in(const fs::path& path) {
  std::ifstream file(path);
  std::vector<double> numbers;
  for (double number = 0; file >> number;) numbers.push_back(number);
  return numbers;
}

// This process's cgroup (version 2) and those above it: the tightest limit among them holds.
std::vector<fs::path> own_cgroups(const fs::path& root) {
  std::vector<fs::path> groups{root};
  std::ifstream file("/proc/self/cgroup");
  for (std::string line; std::getline(file, line);) {
    if (!line.starts_with("0::/")) continue;
    for (const auto& part : fs::path(line.substr(4))) groups.push_back(groups.back() / part);
  }
  return groups;
}

}  // namespace

HostLimits host_limits() {
  cpu_set_t allowed;
  auto cores = static_cast<double>(sched_getaffinity(0, sizeof allowed, &allowed) == 0
                                       ? CPU_COUNT(&allowed)
                                       : sysconf(_SC_NPROCESSORS_ONLN));
  auto memory = static_cast<double>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));

  const fs::path root = "/sys/fs/cgroup";
  for (const auto& group : own_cgroups(root)) {
    if (const auto cpu = numbers_in(group / "cpu.max"); cpu.size() == 2)
      cores = std::min(cores, cpu[0] / cpu[1]);
    for (const double bytes : numbers_in(group / "memory.max")) memory = std::min(memory, bytes);
  }
  // Version 1, as a container sees it.
  const auto quota = numbers_in(root / "cpu/cpu.cfs_quota_us");
  const auto period = numbers_in(root / "cpu/cpu.cfs_period_us");
  if (!quota.empty() && !period.empty() && quota[0] > 0) cores = std::min(cores, quota[0] / period[0]);
  for (const double bytes : numbers_in(root / "memory/memory.limit_in_bytes"))
    memory = std::min(memory, bytes);

  return {cores, static_cast<std::size_t>(memory)};
}

int host_threads() {
  return std::max(1, static_cast<int>(std::ceil(host_limits().cores)));
}

}  // namespace ocelli
