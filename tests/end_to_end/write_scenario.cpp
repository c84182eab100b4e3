// write_scenario FILE PROFILE SECONDS KEYFRAME_SECONDS [HAPPENING...]: a SyntheticScenario, through a real
// encoder. For example: write_scenario dusk.mkv 160x120@10:h264:200k 60 2 noise light@0+60=0.3 walker@50
#include <cmath>
#include <iostream>
#include <string>

#include "pipeline/media/video_writer.h"
#include "tests/synthetic/synthetic_scenario.h"

int main(int argc, char** argv) try {
  using namespace ocelli;
  if (argc < 5) {
    throw std::invalid_argument("usage: write_scenario FILE PROFILE SECONDS KEYFRAME_SECONDS [HAPPENING...]");
  }
  const StreamInfo profile = parse_profile(argv[2]);
  const auto frames_in = [&](const char* seconds) {
    return static_cast<int>(std::lround(std::stod(seconds) * profile.fps));
  };
  std::vector<Happening> happenings;
  for (int i = 5; i < argc; ++i) happenings.push_back(parse_happening(argv[i]));
  const SyntheticScenario scenario(profile.size, 1, happenings);

  VideoWriter writer(argv[1], {.profile = profile, .keyframe_interval = frames_in(argv[4])});
  for (int i = 0, frames = frames_in(argv[3]); i < frames; ++i) {
    const Seconds time(i / profile.fps);
    writer.write(scenario.frame(time).view(), std::chrono::round<MediaTime>(time));
  }
  writer.finish();
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
