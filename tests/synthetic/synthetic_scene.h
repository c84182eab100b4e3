#pragma once

#include <cstdint>
#include <vector>

#include "vision/frame.h"
#include "vision/time.h"

namespace ocelli {

struct SceneOptions {
  Size size{320, 240};
  double fps = 25;
  int figures = 2;       // 0 makes a scene with no motion
  Seconds empty_for{1};  // before the figures appear, so that a model can learn the background
  int noise = 2;         // the sensor's, in gray levels either way
  std::uint32_t seed = 1;
};

// A fixed camera's view of a textured background, across which figures walk to and fro, each in its own lane,
// a quarter of the width a second or a little faster. A frame depends only on the options and its index,
// which counts from 0. Any thread may call it.
class SyntheticScene {
 public:
  explicit SyntheticScene(const SceneOptions& options = {});

  const SceneOptions& options() const { return options_; }
  FrameLayout layout() const { return background_.layout(); }  // NV12

  MediaTime time(std::int64_t index) const;
  // Exactly the pixels that the figures cover.
  std::vector<Box> boxes(std::int64_t index) const;
  Image frame(std::int64_t index) const;
  // `to` lies in host memory and has this scene's size; it may be gray.
  void render(std::int64_t index, MutableFrameView to) const;

 private:
  SceneOptions options_;
  Image background_;
  std::vector<std::int8_t> noise_;
};

}  // namespace ocelli
