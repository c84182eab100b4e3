#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "tests/synthetic/synthetic_clip.h"

namespace ocelli::testing {

struct TimedImage {
  Image image;
  MediaTime time{};
};

// A small scene whose figures move from the first frame, so that no two frames are alike.
SyntheticScene busy_scene(Size size = {160, 120});

std::vector<AccessUnit> read_units(const std::filesystem::path& path);
std::vector<TimedImage> decode_units(const std::vector<AccessUnit>& units);

// The mean absolute difference of luma and chroma, over the area of `expected`.
double distance(FrameView actual, FrameView expected);

// Expects the scene's first `frames` frames, in order, at their times counted from the first.
void expect_scene(const std::vector<TimedImage>& pictures, const SyntheticScene& scene, int frames);

// Runs a GStreamer pipeline to its end, to make a file that Ocelli's own writer would not.
void run_pipeline(const std::string& description);

std::string content_of(const std::filesystem::path& path);

}  // namespace ocelli::testing
