// What the `robust` model, with the default cleaning, makes of scenes whose truth is known.
#include "vision/reference/robust.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <random>

#include "tests/support/reference/morphology.h"

namespace ocelli {
namespace {

constexpr Size view{160, 120};
constexpr int halo = 2 * robust::reach;
constexpr Box figure{64, 32, 20, 48};

struct Colour {
  double luma;
  double u = 0;
  double v = 0;
};

bool covers(Box box, int x, int y) {
  return x >= box.x && x < box.x + box.width && y >= box.y && y < box.y + box.height;
}

// Slabs of many shades and colours, which go on beyond the view.
Colour paving(int x, int y) {
  std::uint32_t dice = static_cast<std::uint32_t>((x + 900) / 11 * 131 + (y + 900) / 9) * 2654435761U;
  dice = (dice ^ dice >> 15) * 2246822519U;
  return {110.0 + (dice >> 24) % 48, (dice >> 16) % 24 - 12.0, (dice >> 8) % 24 - 12.0};
}

struct Moment {
  std::function<Colour(int x, int y)> ground = paving;
  Box object;
  double gain = 1;
  double saturation = 1;
  double noise = 2;
};

class Camera {
 public:
  explicit Camera(double fps = 10, RobustSettings settings = {}, FrameLayout layout = {view})
      : fps_(fps), settings_(settings), frame_(layout), model_(layout.size) {}

  // Shows `scenario(seconds since this call)` for a while. Gives the most foreground that any frame had
  // farther from the object than the pooling of evidence reaches.
  int watch(double seconds, const std::function<Moment(double)>& scenario) {
    int most = 0;
    for (int i = 0; i < std::lround(seconds * fps_); ++i) {
      const Moment moment = scenario(i / fps_);
      draw(moment);
      const auto time = std::chrono::round<MediaTime>(Seconds(frames_++ / fps_));
      mask_ = reference::clean(model_.learn(frame_.view(), robust::step_for(settings_, clock_.advance(time))),
                               {});
      const Box& box = moment.object;
      most = std::max(most, mask_.count() - count({box.x - halo, box.y - halo, box.width + 2 * halo,
                                                   box.height + 2 * halo}));
    }
    return most;
  }
  int watch(double seconds, const Moment& moment = {}) {
    return watch(seconds, [&](double) { return moment; });
  }
  // The share of a box that is foreground in the latest frame.
  double found(Box box) const { return static_cast<double>(count(box)) / (box.width * box.height); }

 private:
  int count(Box box) const {
    int pixels = 0;
    for (int y = 0; y < mask_.size().height; ++y) {
      for (int x = 0; x < mask_.size().width; ++x) pixels += covers(box, x, y) && mask_.get(x, y) ? 1 : 0;
    }
    return pixels;
  }

  void draw(const Moment& moment) {
    const MutableFrameView frame = frame_.view();
    const auto byte = [](double value) { return static_cast<std::uint8_t>(std::clamp(value, 0.0, 255.0)); };
    // Uniform, with the standard deviation asked for.
    const auto noise = [&] {
      return (static_cast<double>(random_() % 1001) / 500 - 1) * 1.73 * moment.noise;
    };
    for (int y = 0; y < frame.layout.size.height; ++y) {
      for (int x = 0; x < frame.layout.size.width; ++x) {
        const Colour colour = covers(moment.object, x, y) ? Colour{40, 10, -10} : moment.ground(x, y);
        frame.luma(y)[x] = byte(colour.luma * moment.gain + noise());
        if (frame.layout.format == PixelFormat::gray || x % 2 + y % 2 > 0) continue;
        frame.chroma(y / 2)[x] = byte(128.5 + colour.u * moment.gain * moment.saturation);
        frame.chroma(y / 2)[x + 1] = byte(128.5 + colour.v * moment.gain * moment.saturation);
      }
    }
  }

  double fps_;
  RobustSettings settings_;
  Image frame_;
  reference::Robust model_;
  Model clock_{{}};
  int frames_ = 0;
  BitPlane mask_;
  std::minstd_rand random_;
};

Box walker(double seconds) {
  return {10 + static_cast<int>(30 * seconds), figure.y, figure.width, figure.height};
}

TEST(Robust, FindsAWalkerAndNothingElseInColourAndInGray) {
  for (const PixelFormat format : {PixelFormat::nv12, PixelFormat::gray}) {
    Camera camera(10, {}, {view, format});
    EXPECT_EQ(camera.watch(2), 0);
    EXPECT_EQ(camera.watch(2.1, [](double time) { return Moment{.object = walker(time)}; }), 0);
    EXPECT_GT(camera.found(walker(2)), 0.95);
  }
}

TEST(Robust, KeepsWhatStopsForTheAbsorptionTimeAtAnyFrameRate) {
  for (const double fps : {2, 5, 25}) {
    Camera camera(fps, {.absorption = Seconds(6)});
    camera.watch(2);
    camera.watch(5, {.object = figure});
    EXPECT_GT(camera.found(figure), 0.95) << fps;
    camera.watch(2, {.object = figure});
    EXPECT_EQ(camera.found(figure), 0) << fps;
  }
}

TEST(Robust, ForgetsTheGhostOfWhatStoodThereFromTheStart) {
  for (const double stay : {0.1, 20.0}) {
    Camera camera;
    camera.watch(stay, {.object = figure});
    camera.watch(2);
    EXPECT_EQ(camera.watch(1), 0) << stay;
  }
}

TEST(Robust, ShowsLittleOfTheGhostBehindSomeoneWhoWalksFromTheFirstFrame) {
  for (const double fps : {2, 10, 25}) {
    Camera camera(fps);
    const int stray = camera.watch(2, [](double time) { return Moment{.object = walker(time + 1)}; });
    EXPECT_LT(stray, figure.width * figure.height / 4) << fps;
  }
}

TEST(Robust, FindsAllOfSomeoneWhoStillOverlapsTheirPlaceInTheFirstFrame) {
  Camera camera;
  camera.watch(0.5, [](double time) { return Moment{.object = walker(time + 1)}; });
  EXPECT_GT(camera.found(walker(1.4)), 0.9);
}

TEST(Robust, KeepsSomeoneWhoStopsInTheFirstSecond) {
  Camera camera;
  camera.watch(0.2);
  camera.watch(3, {.object = figure});
  EXPECT_GT(camera.found(figure), 0.95);
}

TEST(Robust, KeepsUpWithLightThatChangesSomeSurfacesMoreThanOthers) {
  const auto clearing = [](double time) {
    const auto ground = [time](int x, int y) { return Colour{60 + time * (covers(figure, x, y) ? 12 : 4)}; };
    return Moment{.ground = ground};
  };
  Camera camera(2);
  camera.watch(10, clearing(0));
  EXPECT_EQ(camera.watch(7, clearing), 0);
}

TEST(Robust, SeesOnlyTheWalkerThroughAChangeOfLight) {
  for (const int frames : {1, 5, 30}) {
    for (const auto& after :
         {Moment{.gain = 0.5}, Moment{.gain = 1.5}, Moment{.gain = 1.2, .saturation = 0}}) {
      Camera camera(25);
      camera.watch(1);
      const auto scenario = [&](double time) {
        const double done = std::clamp((time - 0.4) * 25 / frames, 0.0, 1.0);
        return Moment{.object = walker(time),
                      .gain = std::lerp(1, after.gain, done),
                      .saturation = std::lerp(1, after.saturation, done)};
      };
      EXPECT_EQ(camera.watch(2.04, scenario), 0) << frames << " frames to a gain of " << after.gain;
      EXPECT_GT(camera.found(walker(2)), 0.9) << frames << " frames to a gain of " << after.gain;
    }
  }
}

TEST(Robust, IsUsableTwoSecondsAfterTheViewIsMovedOrUncovered) {
  Camera camera;
  camera.watch(10);
  const auto usable = [&](Moment moment) {
    camera.watch(2, moment);
    moment.object = figure;
    return camera.watch(0.2, moment) == 0 && camera.found(figure) > 0.9;
  };
  EXPECT_TRUE(usable({.ground = [](int x, int y) { return paving(x + 50, y + 13); }}));
  camera.watch(5, {.ground = [](int, int) { return Colour{20}; }});
  EXPECT_TRUE(usable({}));
}

TEST(Robust, UndoesAShakeThatStartsWithoutWarning) {
  Camera camera;
  camera.watch(2);
  std::minstd_rand random;
  Box shaken = figure;
  const auto shaking = [&](double) {
    const int dx = static_cast<int>(random() % 11) - 5;
    const int dy = static_cast<int>(random() % 11) - 5;
    shaken = {figure.x - dx, figure.y - dy, figure.width, figure.height};
    return Moment{.ground = [=](int x, int y) { return paving(x + dx, y + dy); }, .object = shaken};
  };
  EXPECT_EQ(camera.watch(3, shaking), 0);
  EXPECT_GT(camera.found(shaken), 0.9);
}

TEST(Robust, UndoesAShakeThatGrowsWide) {
  Camera camera;
  camera.watch(2);
  for (const int dx : {3, -6, 11, -14, 15, -12}) {
    const auto ground = [dx](int x, int y) { return paving(x + dx, y - dx / 2); };
    const Box shaken{figure.x - dx, figure.y + dx / 2, figure.width, figure.height};
    EXPECT_EQ(camera.watch(0.1, {.ground = ground, .object = shaken}), 0) << dx;
    EXPECT_GT(camera.found(shaken), 0.9) << dx;
  }
}

TEST(Robust, LearnsHeavyNoiseAndStillFindsAnObject) {
  Camera camera;
  camera.watch(2, {.noise = 16});
  EXPECT_EQ(camera.watch(5, {.noise = 16}), 0);
  camera.watch(0.1, {.object = figure, .noise = 16});
  EXPECT_GT(camera.found(figure), 0.9);
}

// The share of a patch on a plain floor that is found once its light is multiplied by `gain`.
double found_of_patch(const RobustSettings& settings, double gain) {
  Camera camera(10, settings);
  camera.watch(1, {.ground = [](int, int) { return Colour{140}; }});
  camera.watch(0.1,
               {.ground = [&](int x, int y) { return Colour{covers(figure, x, y) ? 140 * gain : 140}; }});
  return camera.found({figure.x + 6, figure.y + 6, figure.width - 12, figure.height - 12});
}

TEST(Robust, TakesAShadowForBackgroundUnlessToldNotTo) {
  EXPECT_EQ(found_of_patch({}, 0.75), 0);
  EXPECT_EQ(found_of_patch({.detect_shadows = false}, 0.75), 1);
}

TEST(Robust, FindsFainterObjectsAtAHigherSensitivity) {
  EXPECT_EQ(found_of_patch({}, 1.08), 0);
  EXPECT_EQ(found_of_patch({.sensitivity = 1}, 1.08), 1);
  EXPECT_EQ(found_of_patch({}, 1.17), 1);
  EXPECT_EQ(found_of_patch({.sensitivity = 0}, 1.17), 0);
}

TEST(Robust, TakesAnySize) {
  for (const Size size :
       {Size{1, 1}, Size{2, 3}, Size{17, 1}, Size{max_picture_side, 3}, Size{3, max_picture_side}})
    EXPECT_EQ(Camera(10, {}, {size}).watch(0.3), 0) << size.width;
}

TEST(Robust, KeepsUnderSevenBytesAPixel) {
  constexpr Size full_hd{1920, 1080};
  EXPECT_LT(robust::bytes_of<robust::State>(robust::Grid::of(full_hd)), 7 * full_hd.pixels());
}

}  // namespace
}  // namespace ocelli
