#include "pipeline/calibration/network_cards.h"

#include <algorithm>
#include <array>
#include <fstream>
#include <string>
#include <string_view>

namespace ocelli {
namespace {

namespace fs = std::filesystem;

// Their speed is made up. They are for the processors that do not tell of a hypervisor.
constexpr std::array<std::string_view, 6> virtual_drivers = {"virtio_net", "vmxnet3", "hv_netvsc",
                                                             "vif",        "ena",     "gve"};

// 0 or empty where the file cannot be read, as `speed` cannot for Wi-Fi.
template <typename Value>
Value value_in(const fs::path& path) {
  Value value{};
  std::ifstream(path) >> value;
  return value;
}

// An emulated card passes for a real one, and carries more than its speed.
bool under_hypervisor(const fs::path& root) {
  std::ifstream file(root / "proc/cpuinfo");
  for (std::string line; std::getline(file, line);) {
    if (line.starts_with("flags")) return line.find(" hypervisor") != std::string::npos;
  }
  return false;
}

// Whether a virtual interface leads to cards that cannot be seen from here, as a container's does. A VLAN
// names the card below it, and on a container's host the other end has a bridge for its master.
bool leads_elsewhere(const fs::path& interface) {
  if (value_in<int>(interface / "iflink") == value_in<int>(interface / "ifindex")) return false;
  return std::ranges::none_of(fs::directory_iterator(interface), [](const fs::directory_entry& entry) {
    const std::string name = entry.path().filename();
    return name == "master" || name.starts_with("lower_");
  });
}

// A bond counts as its members, those that stand by included.
double sum_of_cards(const fs::path& interfaces) {
  double megabits = 0;
  for (const fs::path& interface : fs::directory_iterator(interfaces)) {
    const auto state = value_in<std::string>(interface / "operstate");
    if (state != "up" && state != "unknown") continue;
    if (!fs::exists(interface / "device")) {
      if (leads_elsewhere(interface)) return 0;
      continue;
    }
    const std::string driver = fs::weakly_canonical(interface / "device/driver").filename();
    const int speed = value_in<int>(interface / "speed");
    if (speed <= 0 || std::ranges::count(virtual_drivers, driver) > 0) return 0;
    megabits += speed;
  }
  return megabits * 1e6;
}

}  // namespace

double speed_of_network_cards(const fs::path& root) {
  try {
    return under_hypervisor(root) ? 0 : sum_of_cards(root / "sys/class/net");
  } catch (const fs::filesystem_error&) {
    return 0;  // there is no sysfs, or an interface went away meanwhile
  }
}

}  // namespace ocelli
