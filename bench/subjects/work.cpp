#include "bench/subjects/work.h"

#include <algorithm>
#include <random>

#include "vision/host.h"

namespace ocelli::bench {
namespace {

// One weak edge that winds through the whole picture, and is strong only at its outer end.
void draw_spiral(MutableFrameView frame) {
  constexpr int arm = 3;
  const Size size = frame.layout.size;
  const Size cells{ceil_div(size.width, arm), ceil_div(size.height, arm)};
  for (int y = 0; y < size.height; ++y) {
    for (int x = 0; x < size.width; ++x) {
      const int ring = std::min({x / arm, y / arm, cells.width - 1 - x / arm, cells.height - 1 - y / arm});
      const bool joint = x / arm == ring && y / arm == ring + 1;
      frame.luma(y)[x] = (ring % 2 == 0) != joint ? 24 : 0;
    }
  }
  for (int y = 0; y <= arm; ++y) std::fill_n(frame.luma(y), arm + 1, 255);
}

std::vector<Image> hostile_frames(const std::string& picture) {
  constexpr int noise_frames = 4;
  const FrameLayout layout{full_hd, PixelFormat::gray};
  std::vector<Image> frames;
  if (picture == "spiral") draw_spiral(frames.emplace_back(layout).view());
  std::minstd_rand random;
  while (picture == "noise" && frames.size() < noise_frames) {
    std::generate_n(frames.emplace_back(layout).view().data, layout.bytes(),
                    [&] { return static_cast<std::uint8_t>(random()); });
  }
  return frames;
}

FilterSettings irregular_kernel(int side) {
  std::minstd_rand random(side);
  std::uniform_real_distribution<float> weight(0, 2 / static_cast<float>(side * side));
  FilterSettings filter{.kind = FilterKind::custom,
                        .rows = {static_cast<std::size_t>(side), std::vector<float>(side)}};
  for (auto& row : filter.rows) std::ranges::generate(row, [&] { return weight(random); });
  return filter;
}

}  // namespace

Values camera_values(double seconds, std::size_t model_bytes, std::size_t memory_bytes) {
  const double by_time = 1 / (seconds * camera_fps);
  const std::size_t by_memory = memory_bytes / model_bytes;
  return {{"seconds", seconds},
          {"cameras_by_time", by_time},
          {"cameras_by_memory", static_cast<double>(by_memory)},
          {"cameras", std::min(by_time, static_cast<double>(by_memory))}};
}

void measure_cameras(Device& device, const Reel& reel, const Load& load, Seconds cell, Record& record) {
  const DeviceMemory memory = device.memory();
  const Pace pace = drive(device, reel, load, cell);
  Values& values = record.values;
  values = camera_values(pace.seconds,
                         device.analyzer().model_bytes(ModelShape::of(reel.layout().size, load.settings)),
                         memory.total_bytes > 0 ? memory.available_bytes : host_limits().memory_bytes);
  // Gaps between slots may be copied too, and are of no use.
  values["upload_bytes_per_second"] =
      std::min(pace.upload_bytes, static_cast<double>(reel.layout().bytes())) / pace.seconds;
  values["cameras_driven"] = pace.cameras;
  values["batch_frames"] = pace.batch_frames;
  for (std::size_t s = 0; s < stage_names.size(); ++s)
    values[std::string(stage_names[s]) + "_seconds"] = pace.stage_seconds[s];
}

Values adaptive_values(double seconds, Size size) {
  constexpr double bytes_per_pixel = 1 + 4 + 4 + 1.0 / 8;
  return {{"seconds", seconds},
          {"bytes_per_second", bytes_per_pixel * static_cast<double>(size.pixels()) / seconds}};
}

void measure_hostile_batches(Session& session, const std::string& row, Device& device, Memory memory,
                             FrameCopier copy) {
  if (!session.wants("hostile", row) || !session.wants(full_hd)) return;
  FrameRing& ring = device.ring(memory);
  const std::int64_t batch_frames = device.analyzer().limits().pixels / batch_pixels({full_hd});
  for (const std::string picture : {"footage", "spiral", "noise"}) {
    session.cell({"hostile", row, size_name(full_hd), picture}, [&](Record& record) {
      std::vector<FrameSlot> slots;
      std::vector<FrameView> intruder;
      for (const Image& frame : hostile_frames(picture)) {
        slots.push_back(ring.acquire(frame.layout()));
        copy(frame.view(), slots.back().view());
        intruder.push_back(slots.back().view());
      }
      const Reel reel(ring, session.footage().at(full_hd), PixelFormat::gray, batch_frames, copy);
      const Pace pace = drive(
          device, reel, {.cameras = batch_frames, .in_flight = 1, .warm_steps = 4, .intruder = intruder},
          session.options().cell);
      record.values = {{"seconds", pace.seconds * pace.batch_frames}, {"batch_frames", pace.batch_frames}};
    });
  }
}

std::vector<NamedFilter> filters() {
  std::vector<NamedFilter> all;
  for (const int side : {3, 5, 7, 11, 15, 21, 31, 45, 63}) {
    all.push_back({"gaussian " + std::to_string(side), {FilterKind::gaussian, side}});
    all.push_back({"custom " + std::to_string(side), irregular_kernel(side)});
  }
  return all;
}

}  // namespace ocelli::bench
