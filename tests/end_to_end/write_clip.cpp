// write_clip FILE SEED: six seconds of a synthetic scene at 320x240 and 10 frames a second. Figures walk from
// the second second on.
#include <iostream>
#include <string>

#include "tests/synthetic/synthetic_clip.h"

int main(int argc, char** argv) try {
  if (argc != 3) throw std::invalid_argument("usage: write_clip FILE SEED");
  const ocelli::SyntheticScene scene({.fps = 10, .seed = static_cast<std::uint32_t>(std::stoul(argv[2]))});
  auto encoding = ocelli::encoding_of(scene);
  encoding.keyframe_interval = 10;
  ocelli::write_scene(argv[1], scene, 60, encoding);
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
