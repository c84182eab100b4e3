#pragma once

#include <string>

namespace ocelli::cli {

struct AnalyzeFlags {
  std::string input;
  std::string device = "auto";
  int gpu = 0;
  std::string decoder = "auto";
  std::string settings;
  std::string start_time;
  std::string events;
  std::string masks;
  std::string edges;
  std::string tracks;
  std::string video;
};

}  // namespace ocelli::cli
