#include "pipeline/capacity/calibration_cache.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <fstream>
#include <sstream>

#include "vision/host.h"

namespace ocelli {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t max_file_bytes = 1 << 16;

// These walk a calibration for reading and for writing alike: field(name, value) gets every number.
template <typename Field>
void visit(const std::string& name, LinearCost& cost, Field& field) {
  field(name + ".fixed", cost.fixed);
  field(name + ".per_pixel", cost.per_pixel);
}

template <typename Field>
void visit(const std::string& route, CodecCosts& codecs, Field& field) {
  for (std::size_t i = 0; i < codecs.size(); ++i) {
    const std::string name = fmt::format("{}.{}", route, to_string(calibrated_codecs.at(i)));
    bool present = codecs.at(i).has_value();  // NOLINT(misc-const-correctness): reading sets it
    field(name, present);
    if (!present) continue;
    DecodingCosts& costs = codecs.at(i).emplace(codecs.at(i).value_or(DecodingCosts{}));
    visit(name + ".engine_seconds", costs.engine_seconds, field);
    visit(name + ".cpu_seconds", costs.cpu_seconds, field);
    visit(name + ".device_bytes", costs.device_bytes, field);
    visit(name + ".host_bytes", costs.host_bytes, field);
  }
}

template <typename Field>
void visit(Calibration& calibration, Field field) {
  field("gpu", calibration.gpu);
  visit("hardware", calibration.hardware, field);
  visit("software", calibration.software, field);
  AnalysisCosts& analysis = calibration.analysis;
  visit("analysis.plain", analysis.plain, field);
  field("analysis.shrink", analysis.shrink);
  field("analysis.mog2", analysis.mog2);
  field("analysis.l2_gradient", analysis.l2_gradient);
  field("analysis.widest_morphology", analysis.widest_morphology);
  for (std::size_t i = 0; i < calibrated_filter_sides.size(); ++i) {
    const int side = calibrated_filter_sides.at(i);
    field(fmt::format("analysis.separable_filter.{}", side), analysis.separable_filter.at(i));
    field(fmt::format("analysis.general_filter.{}", side), analysis.general_filter.at(i));
  }
  field("link.bytes_per_second", calibration.link.bytes_per_second);
  field("link.bytes_per_pixel", calibration.link.bytes_per_pixel);
  field("session_limit.sessions", calibration.session_limit.sessions);
  field("session_limit.exact", calibration.session_limit.exact);
}

std::string text_of(const std::string& key, Calibration calibration) {
  std::string text = key;
  visit(calibration,
        [&](const std::string& name, auto value) { text += fmt::format("{} {}\n", name, value); });
  return text + fmt::format("checksum {:x}\n", std::hash<std::string>{}(text));
}

}  // namespace

CalibrationCache::CalibrationCache(const fs::path& folder, const DeviceInfo& device, Seconds session_probe) {
  std::string id = device.id;
  std::ranges::replace_if(id, [](unsigned char c) { return std::isalnum(c) == 0; }, '-');
  path_ = folder / fmt::format("calibration-{}.txt", id);
  std::error_code ignored;
  // The program's size tells most builds of one version apart.
  key_ = fmt::format(
      "program {} of {} bytes\ndevice {} {}\ndriver {}\ndecode_engines {}\nthreads {}\ncores "
      "{}\nsession_probe {}\n",
      OCELLI_VERSION, fs::file_size("/proc/self/exe", ignored), device.id, device.name, device.driver,
      device.decode_engines, device.threads, host_limits().cores, session_probe.count());
}

std::optional<Calibration> CalibrationCache::load() const {
  std::string text(max_file_bytes, '\0');
  std::ifstream file(path_, std::ios::binary);
  text.resize(file.read(text.data(), max_file_bytes).gcount());
  if (!text.starts_with(key_)) return std::nullopt;

  std::istringstream lines(text.substr(key_.size()));
  Calibration calibration;
  visit(calibration, [&](const std::string&, auto& value) {
    std::string name;
    lines >> name >> std::boolalpha >> value;
  });
  // Writing it out again checks every name, every number and the checksum.
  if (text_of(key_, calibration) != text) return std::nullopt;
  return calibration;
}

void CalibrationCache::store(const Calibration& calibration) const {
  const fs::path draft = fmt::format("{}.{}", path_.string(), gettid());
  std::error_code error;
  fs::create_directories(path_.parent_path(), error);
  if (!error) {
    std::ofstream file(draft, std::ios::binary);
    file << text_of(key_, calibration);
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
