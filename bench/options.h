#pragma once

#include <filesystem>
#include <string>
#include <variant>
#include <vector>

#include "vision/geometry.h"
#include "vision/time.h"

namespace ocelli::bench {

inline constexpr double camera_fps = 25;
inline constexpr Size full_hd{1920, 1080};
inline constexpr Size ultra_hd{3840, 2160};

struct Options {
  std::filesystem::path clip = "/usr/share/doc/opencv-doc/examples/data/vtest.avi";
  std::filesystem::path h264;  // for the decoders; empty encodes the footage
  std::filesystem::path h265;
  std::vector<std::filesystem::path> decode;  // any clips, in place of those two
  std::filesystem::path json = "bench.json";
  std::vector<std::string> parts;  // empty runs all
  std::vector<std::string> rows;   // the starts of their names; empty runs all
  std::vector<Size> sizes{{160, 120}, {320, 240}, {640, 480}, {720, 576}, full_hd, ultra_hd};
  Seconds cell{0.15};  // for how long a figure is measured
  int gpu = 0;
};

// Or the exit code, once help or a usage error has been printed.
std::variant<Options, int> parse_options(int argc, char** argv);

}  // namespace ocelli::bench
