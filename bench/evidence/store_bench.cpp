// Times storing a segment in a full quota, and finding one, among ever more files. The ceiling is a bare
// write, synchronisation, rename and removal in the same folder.
#include <fmt/core.h>

#include <algorithm>
#include <fstream>

#include "service/outputs/evidence/store.h"
#include "service/store/draft_file.h"

namespace ocelli::bench {
namespace {

namespace fs = std::filesystem;

constexpr int cameras = 1000;
constexpr int trials = 300;
constexpr std::uintmax_t file_bytes = 4096;
constexpr std::int64_t segment_us = 2'000'000;

EvidenceFile segment(std::int64_t number) {
  const std::int64_t start_us = number / cameras * segment_us;
  return {{number + 1, start_us},
          EvidenceFormat::segment,
          start_us + segment_us,
          fmt::format("cam{}", number % cameras)};
}

double microseconds(const auto& work) {
  const Instant start = Instant::clock::now();
  work();
  return Seconds(Instant::clock::now() - start).count() * 1e6;
}

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return values.at(values.size() / 2);
}

void run(const fs::path& folder, std::int64_t files) {
  create_directories(folder);
  for (std::int64_t number = 0; number < files; ++number) {
    const fs::path path = folder / segment(number).name();
    std::ofstream(path).flush();
    resize_file(path, file_bytes);
  }
  std::optional<EvidenceStore> store;
  const double listing = microseconds([&] {
    store.emplace(EvidenceOptions{folder, static_cast<std::uintmax_t>(files) * file_bytes}, files + trials);
  });
  const std::string bytes(file_bytes, 'x');
  std::vector<double> stored;
  std::vector<double> bare;
  std::vector<double> found;
  for (std::int64_t number = files; number < files + trials; ++number) {
    const EvidenceFile file = segment(number);
    stored.push_back(microseconds([&] { store->put(file, {bytes}); }));
    found.push_back(microseconds([&] { store->segments(file.camera, file.key.time_us, file.end_us).at(0); }));
    bare.push_back(microseconds([&] {
      std::ofstream(folder / "draft") << bytes;
      synchronize(folder / "draft");
      rename(folder / "draft", folder / "bare");
      remove(folder / "bare");
    }));
  }
  fmt::print("{:>9} {:>10.0f} {:>10.0f} {:>6.2f} {:>10.1f} {:>10.2f}\n", files, median(stored), median(bare),
             median(stored) / median(bare), median(found), listing / 1e6);
  remove_all(folder);
}

}  // namespace
}  // namespace ocelli::bench

int main(int count, char** arguments) try {
  if (count != 2 || std::filesystem::exists(arguments[1])) {
    std::fputs("usage: ocelli_evidence_bench NEW_FOLDER\n", stderr);
    return 2;
  }
  fmt::print("{:>9} {:>10} {:>10} {:>6} {:>10} {:>10}\n", "Files", "Store, us", "Bare, us", "Ratio",
             "Find, us", "Start, s");
  for (const std::int64_t files : {1'000, 30'000, 300'000}) ocelli::bench::run(arguments[1], files);
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
