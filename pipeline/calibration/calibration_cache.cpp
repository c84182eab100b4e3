#include "pipeline/calibration/calibration_cache.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <fstream>
#include <sstream>

#include "pipeline/resources/named_costs.h"
#include "vision/error.h"
#include "vision/host.h"

namespace ocelli {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t max_file_bytes = 1 << 16;

std::string text_of(const std::string& key, const NamedCosts& costs) {
  std::string text = key;
  for (const auto& [name, value] : costs) text += fmt::format("{} {}\n", name, value);
  return text + fmt::format("checksum {:x}\n", std::hash<std::string>{}(text));
}

}  // namespace

CalibrationCache::CalibrationCache(const fs::path& folder, const DeviceInfo& device) {
  std::string id = device.id;
  std::ranges::replace_if(id, [](unsigned char c) { return std::isalnum(c) == 0; }, '-');
  path_ = folder / fmt::format("calibration-{}.txt", id);
  std::error_code ignored;
  // The program's size tells most builds of one version apart.
  key_ = fmt::format(
      "program {} of {} bytes\ndevice {} {}\ndriver {}\ndecode_engines {}\nthreads {}\ncores "
      "{}\n",
      OCELLI_VERSION, fs::file_size("/proc/self/exe", ignored), device.id, device.name, device.driver,
      device.decode_engines, device.threads, host_limits().cores);
}

std::optional<Calibration> CalibrationCache::load() const {
  std::string text(max_file_bytes, '\0');
  std::ifstream file(path_, std::ios::binary);
  text.resize(file.read(text.data(), max_file_bytes).gcount());
  if (!text.starts_with(key_)) return std::nullopt;

  std::istringstream lines(text.substr(key_.size()));
  NamedCosts costs;
  double value = 0;
  for (std::string name; lines >> name && name != "checksum" && lines >> value;) costs[name] = value;
  // Writing it out again checks every name, every number and the checksum.
  if (text_of(key_, costs) != text) return std::nullopt;
  try {
    return calibration_from(costs);
  } catch (const Error&) {
    return std::nullopt;
  }
}

void CalibrationCache::discard() const {
  std::error_code ignored;
  fs::remove(path_, ignored);
}

void CalibrationCache::store(const Calibration& calibration) const {
  const fs::path draft = fmt::format("{}.{}", path_.string(), gettid());
  std::error_code error;
  fs::create_directories(path_.parent_path(), error);
  if (!error) {
    std::ofstream file(draft, std::ios::binary);
    file << text_of(key_, named_costs(calibration));
    file.close();
    if (!file) error.assign(errno, std::generic_category());
  }
  if (!error) fs::rename(draft, path_, error);
  if (!error) return;
  std::error_code ignored;
  fs::remove(draft, ignored);
  throw Error(ErrorCode::unavailable, fmt::format("cannot write {}: {}", path_.string(), error.message()));
}

}  // namespace ocelli
