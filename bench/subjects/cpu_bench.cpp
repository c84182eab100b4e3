#include <algorithm>

#include "bench/harness/timing.h"
#include "bench/subjects/scalar_adaptive.h"
#include "bench/subjects/subjects.h"
#include "bench/subjects/work.h"
#include "cpu/device.h"

namespace ocelli::bench {
namespace {

// Frames and state take 320 MB where memory bounds the work, and 130 MB where arithmetic does and every frame
// is slow to get through. Every thread has cameras.
std::int64_t cameras_for(Size size, Scope scope, int threads) {
  const std::int64_t pixels = scope == Scope::background_only ? 64'000'000 : 24'000'000;
  return std::max<std::int64_t>(ceil_div(pixels, size.pixels()), std::int64_t{2} * threads);
}

void measure_camera_row(Session& session, const char* row, Device& device) {
  for (const Size size : session.options().sizes) {
    for (const CameraWork& work : camera_work) {
      session.cell({"cameras", row, size_name(size), work.variant}, [&](Record& record) {
        const Load load{.scope = work.scope,
                        .cameras = cameras_for(size, work.scope, device.info().threads),
                        .warm_steps = 1};
        const Reel reel(device.ring(Memory::host), session.footage().at(size), work.format, load.cameras);
        measure_cameras(device, reel, load, session.options().cell, record);
      });
    }
  }
}

double scalar_seconds(const Reel& reel, std::int64_t cameras, Seconds cell) {
  const std::int64_t pixels = reel.layout().size.pixels();
  std::vector<std::vector<adaptive::Pixel>> states(cameras, std::vector<adaptive::Pixel>(pixels));
  std::vector<std::uint8_t> mask(pixels);
  std::int64_t done = 0;
  const auto run = [&](std::int64_t frames) {
    for (const std::int64_t end = done + frames; done < end; ++done) {
      const std::int64_t step = done / cameras;
      const auto interval = std::chrono::round<MediaTime>(Seconds(1 / camera_fps));
      scalar_adaptive(reel.frame(done % cameras + step),
                      adaptive::step_for({}, {step + 1, step * interval, interval}), states[done % cameras],
                      mask);
    }
  };
  run(cameras);
  return seconds_each(cell, run);
}

void measure_adaptive(Session& session, Device& one_thread) {
  if (!session.wants(full_hd)) return;
  const Seconds cell = session.options().cell;
  const Load load{.scope = Scope::background_only,
                  .cameras = cameras_for(full_hd, Scope::background_only, 1)};
  const auto reel = [&] {
    return Reel(one_thread.ring(Memory::host), session.footage().at(full_hd), PixelFormat::gray,
                load.cameras);
  };
  session.cell({"stages", "cpu-1", size_name(full_hd), "adaptive"}, [&](Record& record) {
    record.values = adaptive_values(drive(one_thread, reel(), load, cell).seconds, full_hd);
  });
  session.cell({"stages", "cpu-scalar", size_name(full_hd), "adaptive"}, [&](Record& record) {
    record.values = {{"seconds", scalar_seconds(reel(), load.cameras, cell)}};
  });
}

// `mog2` on this device is OpenCV's own code, and is given luma alone.
void measure_models(Session& session, Device& one_thread) {
  constexpr int cameras = 2;
  if (!session.wants(full_hd)) return;
  for (const auto& entry :
       {std::pair("robust", BackgroundModel::robust), std::pair("mog2", BackgroundModel::mog2)}) {
    session.cell({"stages", "cpu-1", size_name(full_hd), entry.first}, [&](Record& record) {
      const Load load{.settings = {.max_side = 0, .background = {entry.second}},
                      .scope = Scope::background_only,
                      .cameras = cameras,
                      .warm_steps = settling_steps / 5};
      const Reel reel(one_thread.ring(Memory::host), session.footage().at(full_hd), PixelFormat::nv12,
                      cameras);
      record.values = {{"seconds", drive(one_thread, reel, load, session.options().cell).seconds}};
    });
  }
}

void measure_correlation(Session& session, Device& device) {
  for (const int count : correlation_counts) {
    session.cell({"correlation", "cpu-all", std::to_string(count), "whole"}, [&](Record& record) {
      const std::vector<std::uint8_t> thumbnails = session.footage().thumbnails(count);
      record.values["seconds"] = seconds_each(session.options().cell, [&](std::int64_t times) {
        while (times-- > 0)
          record.values["pairs"] =
              static_cast<double>(device.analyzer().correlate(thumbnails, duplicate_correlation).size());
      });
    });
  }
}

}  // namespace

void measure_cpu(Session& session) {
  {
    const auto one_thread = cpu::open_device({.ring_bytes = reel_bytes, .threads = 1});
    measure_camera_row(session, "cpu-1", *one_thread);
    measure_adaptive(session, *one_thread);
    measure_models(session, *one_thread);
  }
  const auto device = cpu::open_device({.ring_bytes = reel_bytes});
  measure_camera_row(session, "cpu-all", *device);
  measure_hostile_batches(session, "cpu-all", *device, Memory::host, copy_frame);
  measure_correlation(session, *device);
}

}  // namespace ocelli::bench
