#pragma once

#include <array>
#include <string>
#include <vector>

#include "bench/harness/drive.h"
#include "bench/harness/session.h"

// The work that every device and peer is given, and how its figures are recorded.
namespace ocelli::bench {

// A half of the camera table.
struct CameraWork {
  const char* variant;
  Scope scope;
  PixelFormat format;
};
inline constexpr std::array<CameraWork, 2> camera_work{
    {{"background", Scope::background_only, PixelFormat::gray},
     {"whole", Scope::whole_analysis, PixelFormat::nv12}}};

// Models see this many frames before a stage is timed, so that masks and modes are those of a running camera.
inline constexpr int settling_steps = 50;

// `model_bytes` is a camera's state, and `memory_bytes` the room for all of them.
Values camera_values(double seconds, std::size_t model_bytes, std::size_t memory_bytes);
void measure_cameras(Device& device, const Reel& reel, const Load& load, Seconds cell, Record& record);

// A sample is read, a mean and a threshold are read and written, and a mask bit is written.
Values adaptive_values(double seconds, Size size);

// How long a full 1080p batch takes with nothing else in flight: as it is, and with one camera that shows a
// spiral edge or pure noise.
void measure_hostile_batches(Session& session, const std::string& row, Device& device, Memory memory,
                             FrameCopier copy);

struct NamedFilter {
  std::string name;
  FilterSettings settings;
};
inline constexpr std::array<Size, 2> filter_sizes{full_hd, ultra_hd};
// Gaussians, and kernels that are not separable, from 3x3 to 63x63.
std::vector<NamedFilter> filters();

inline constexpr std::array<int, 4> correlation_counts{1024, 2048, 4096, 8192};
inline constexpr float duplicate_correlation = 0.95F;

}  // namespace ocelli::bench
