#include "service/config/gpu_presence.h"

#include <algorithm>
#include <cctype>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <string>

namespace ocelli {
namespace {

namespace fs = std::filesystem;

std::string first_word(const fs::path& file) {
  std::string word;
  std::ifstream(file) >> word;
  return word;
}

}  // namespace

bool gpu_has_device_file() {
  std::error_code missing;
  return std::ranges::any_of(fs::directory_iterator("/dev", missing), [](const auto& entry) {
    const std::string name = entry.path().filename();
    constexpr std::string_view start = "nvidia";
    return name.starts_with(start) && std::isdigit(static_cast<unsigned char>(name[start.size()])) != 0;
  });
}

bool gpu_is_on_the_bus() {
  constexpr std::string_view nvidia = "0x10de";
  constexpr std::string_view display_controller = "0x03";
  std::error_code missing;
  return std::ranges::any_of(fs::directory_iterator("/sys/bus/pci/devices", missing), [&](const auto& entry) {
    return first_word(entry.path() / "vendor") == nvidia &&
           first_word(entry.path() / "class").starts_with(display_controller);
  });
}

bool gpus_are_hidden() {
  const char* const visible = secure_getenv("CUDA_VISIBLE_DEVICES");
  return visible != nullptr && (*visible == '\0' || *visible == '-');
}

}  // namespace ocelli
