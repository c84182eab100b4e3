#pragma once

#include <span>
#include <string>
#include <vector>

#include "vision/bit_plane.h"
#include "vision/frame.h"
#include "vision/object_class.h"
#include "vision/time.h"

namespace ocelli {

// Anything less sure is not reported.
inline constexpr float min_detection_confidence = 0.1F;

// A person, a vehicle or an animal.
struct Detection {
  Box box;  // in source pixels, within the region looked at
  Classification classification;

  bool operator==(const Detection&) const = default;
};

// One look: a region of a frame, scaled up or down to fit the network's input, keeping its shape.
struct LookJob {
  FrameView frame;  // in the device's ring for its kind of memory
  Box region;       // within the frame, and not empty
  // Null or empty, or of the frame's size. None of these pixels reaches the network.
  const BitPlane* hidden = nullptr;
};

struct DetectorInfo {
  std::string model;  // the name of its file
  Size input;
  int batch = 1;      // the most looks in a call
  int in_flight = 1;  // how many calls at once keep the device busy
};

struct LookResults {
  std::vector<std::vector<Detection>> looks;  // in the order of the jobs, each with the surest first
  Seconds busy{};                             // of the GPU, from device events, or of one core
};

// Runs a network on batches of looks from many cameras. Any thread may call it.
class Detector {
 public:
  virtual ~Detector() = default;

  virtual const DetectorInfo& info() const = 0;
  // Waits for the result, and first for its turn if more than `in_flight` calls are made at once.
  virtual LookResults detect(std::span<const LookJob> jobs) = 0;
};

}  // namespace ocelli
