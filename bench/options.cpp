#include "bench/options.h"

#include <CLI/CLI.hpp>
#include <regex>
#include <set>

#include "bench/subjects/subjects.h"

namespace ocelli::bench {
namespace {

Size parse_size(const std::string& text) {
  constexpr int min_side = 16;
  std::smatch sides;
  if (std::regex_match(text, sides, std::regex("([0-9]{1,4})[xX]([0-9]{1,4})"))) {
    const Size size{std::stoi(sides[1]), std::stoi(sides[2])};
    if (std::min(size.width, size.height) >= min_side && size.pixels() <= ultra_hd.pixels() &&
        std::max(size.width, size.height) <= max_picture_side) {
      return size;
    }
  }
  throw CLI::ValidationError("--sizes", text + " is not a size from 16x16 to 3840x2160");
}

}  // namespace

std::variant<Options, int> parse_options(int argc, char** argv) {
  std::set<std::string> parts;
  std::set<std::string> rows{"cpu", "cuda", "opencv"};
  for (const Subject& subject : subjects()) {
    for (const auto& [part, row] : subject.rows) {
      parts.insert(part);
      rows.insert(row);
    }
  }

  Options options;
  std::vector<std::string> sizes;
  double seconds = options.cell.count();
  CLI::App app("Measures Ocelli, its peers and this machine's ceilings in one run.", "ocelli_bench");
  app.add_option("clip", options.clip, "Real moving footage, scaled to every size")
      ->capture_default_str()
      ->envname("OCELLI_VTEST");
  app.add_option("--json", options.json, "Where the results go")->capture_default_str();
  app.add_option("--parts", options.parts, "Only these parts")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->check(CLI::IsMember(parts));
  app.add_option("--rows", options.rows, "Only the rows whose names start so")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->check(CLI::IsMember(rows));
  app.add_option("--sizes", sizes, "Picture sizes, such as 720x576,1920x1080")
      ->delimiter(',')
      ->allow_extra_args(false);
  app.add_option("--seconds", seconds, "Time for each figure")
      ->capture_default_str()
      ->check(CLI::Range(0.001, 10.0));
  app.add_option("--h264", options.h264, "A 1080p clip for NVDEC; default: the footage, encoded")
      ->check(CLI::ExistingFile);
  app.add_option("--h265", options.h265, "The same in H.265")->check(CLI::ExistingFile);
  app.add_option("--decode", options.decode, "A clip of any size for the decoders, in place of those two")
      ->allow_extra_args(false)
      ->check(CLI::ExistingFile)
      ->excludes("--h264", "--h265");
  app.add_option("--gpu", options.gpu, "The CUDA device's number")
      ->capture_default_str()
      ->check(CLI::NonNegativeNumber);
  try {
    app.parse(argc, argv);
    if (!sizes.empty()) options.sizes.clear();
    for (const std::string& text : sizes) options.sizes.push_back(parse_size(text));
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 2;
  }
  options.cell = Seconds(seconds);
  return options;
}

}  // namespace ocelli::bench
