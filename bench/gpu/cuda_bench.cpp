#include <fmt/core.h>

#include <climits>

#include "bench/gpu/gpu_copy.h"
#include "bench/harness/timing.h"
#include "bench/subjects/subjects.h"
#include "bench/subjects/work.h"
#include "cuda/runtime/memory.h"
#include "cuda/runtime/stream.h"
#include "cuda/tuning.h"

namespace ocelli::bench {
namespace {

// Pinning takes a second a GiB, so a device whose frames are all on the GPU gets next to no ring.
std::unique_ptr<Device> open_gpu(const Session& session, bool host_frames, const cuda::Tuning& tuning) {
  return cuda::open_device(session.options().gpu,
                           {.ring_bytes = host_frames ? reel_bytes : std::size_t{1} << 20}, tuning);
}

// One batch more than can be in flight, so that no frame is in two of them.
int batches_of(Device& device) {
  return device.analyzer().limits().in_flight + 1;
}

std::int64_t cameras_for(Device& device) {
  return std::int64_t{device.analyzer().limits().frames} * batches_of(device);
}

Reel reel_in(Memory memory, Session& session, Device& device, FrameLayout layout) {
  return {device.ring(memory), session.footage().at(layout.size), layout.format, cameras_for(device),
          memory == Memory::host ? copy_frame : gpu_copy};
}

void measure_ceilings(Session& session) {
  const cuda::Stream stream;
  const auto copy_rate = [&](std::span<const std::uint8_t> from) {
    const cuda::DeviceBuffer<std::uint8_t> to(from.size());
    const auto run = [&](std::int64_t copies) {
      while (copies-- > 0) stream.copy(to.data(), from.data(), from.size());
      stream.wait();
    };
    run(2);
    return static_cast<double>(from.size()) / seconds_each(2 * session.options().cell, run);
  };
  session.cell({"ceilings", "cuda", "", "memory"}, [&](Record& record) {
    const cuda::DeviceBuffer<std::uint8_t> from(reel_bytes);
    record.values = {{"bytes_per_second", 2 * copy_rate(from.span())}};
    record.note = "device to device, read plus written";
  });
  session.cell({"ceilings", "cuda", "", "link"}, [&](Record& record) {
    const cuda::PinnedBuffer<std::uint8_t> from(reel_bytes / 4);
    std::ranges::fill(from.span(), 1);
    record.values = {{"bytes_per_second", copy_rate(from.span())}};
    record.note = "pinned host to device";
  });
}

struct CameraRow {
  const char* name;
  int in_flight;
};

void measure_camera_rows(Session& session, Device& device, Memory memory,
                         const std::vector<CameraRow>& rows) {
  for (const Size size : session.options().sizes) {
    for (const CameraWork& work : camera_work) {
      std::optional<Reel> reel;
      for (const CameraRow& row : rows) {
        session.cell({"cameras", row.name, size_name(size), work.variant}, [&](Record& record) {
          if (!reel) reel = reel_in(memory, session, device, {size, work.format});
          const bool resident = memory == Memory::device;
          const Load load{.scope = work.scope,
                          .cameras = cameras_for(device),
                          .min_batches = resident ? 1 : batches_of(device),
                          .in_flight = row.in_flight,
                          .warm_steps = resident ? settling_steps / 5 : 2};
          measure_cameras(device, *reel, load, session.options().cell, record);
        });
      }
    }
  }
}

void measure_stages(Session& session, Device& device, Size size) {
  const Reel reel = reel_in(Memory::device, session, device, {size, PixelFormat::gray});
  const Seconds cell = session.options().cell;
  Load load{.cameras = cameras_for(device), .warm_steps = settling_steps};
  const Pace pace = drive(device, reel, load, cell);
  const auto report = [&](const char* variant, const Values& values) {
    session.cell({"stages", "cuda", size_name(size), variant},
                 [&](Record& record) { record.values = values; });
  };
  report("canny", {{"seconds", pace[Stage::edges]}});
  report("adaptive", adaptive_values(pace[Stage::background], size));
  report("morphology+blobs", {{"seconds", pace[Stage::morphology] + pace[Stage::blobs]}});

  load.settings.background.model = BackgroundModel::mog2;
  load.scope = Scope::background_only;
  report("mog2", {{"seconds", drive(device, reel, load, cell)[Stage::background]}});
}

void measure_default_analysis(Session& session, Device& device, Size size) {
  const Reel reel = reel_in(Memory::device, session, device, {size, PixelFormat::nv12});
  const Load load{.settings = {.max_side = 0}, .cameras = cameras_for(device), .warm_steps = settling_steps};
  const Pace pace = drive(device, reel, load, session.options().cell);
  session.cell({"stages", "cuda", size_name(size), "robust"},
               [&](Record& record) { record.values = {{"seconds", pace[Stage::background]}}; });
  session.cell({"stages", "cuda", size_name(size), "default analysis"},
               [&](Record& record) { record.values = {{"seconds", pace.seconds}}; });
}

void measure_filters(Session& session, const char* row, Device& device, Size size, bool custom_only) {
  constexpr std::int64_t pixels = 128'000'000;  // in a batch: its input alone is twice a large GPU's cache
  if (!session.wants("filter", row) || !session.wants(size)) return;
  Load load{
      .scope = Scope::background_only, .cameras = pixels / size.pixels(), .in_flight = 2, .warm_steps = 1};
  const Reel reel(device.ring(Memory::device), session.footage().at(size), PixelFormat::gray, load.cameras,
                  gpu_copy);
  for (const NamedFilter& filter : filters()) {
    if (custom_only && filter.settings.kind != FilterKind::custom) continue;
    session.cell({"filter", row, size_name(size), filter.name}, [&](Record& record) {
      load.settings.filter = filter.settings;
      record.values = {{"seconds", drive(device, reel, load, session.options().cell / 4)[Stage::filter]}};
    });
  }
}

void measure_correlation(Session& session, Device& device, int count) {
  const std::vector<std::uint8_t> thumbnails = session.footage().thumbnails(count);
  session.cell({"correlation", "cuda", std::to_string(count), "whole"}, [&](Record& record) {
    record.values["pairs"] =
        static_cast<double>(device.analyzer().correlate(thumbnails, duplicate_correlation).size());
    record.values["seconds"] = seconds_each(session.options().cell, [&](std::int64_t times) {
      while (times-- > 0) device.analyzer().correlate(thumbnails, duplicate_correlation);
    });
  });
  session.cell({"correlation", "cuda", std::to_string(count), "kernels"}, [&](Record& record) {
    std::vector<double> samples(samples_per_cell);
    for (double& sample : samples)
      sample = cuda::time_correlation(device, thumbnails, duplicate_correlation).count();
    record.values["seconds"] = median(samples);
  });
}

void measure_as_served(Session& session) {
  const bool uploads = session.wants("cameras", "cuda-sync") || session.wants("cameras", "cuda-overlapped");
  const auto device = open_gpu(session, uploads, {});
  const DeviceInfo& info = device->info();
  session.describe("gpu", fmt::format("{}, {} GiB, driver {}", info.name, device->memory().total_bytes >> 30,
                                      info.driver));
  measure_ceilings(session);
  measure_camera_rows(session, *device, Memory::device, {{"cuda-resident", 0}});
  measure_camera_rows(session, *device, Memory::host, {{"cuda-sync", 1}, {"cuda-overlapped", 0}});
  for (const Size size : session.options().sizes) {
    if (!session.wants("stages", "cuda")) break;
    measure_stages(session, *device, size);
    measure_default_analysis(session, *device, size);
  }
  measure_hostile_batches(session, "cuda", *device, Memory::device, gpu_copy);
  for (const Size size : filter_sizes) measure_filters(session, "cuda", *device, size, false);
  for (const int count : correlation_counts) {
    if (session.wants("correlation", "cuda")) measure_correlation(session, *device, count);
  }
}

}  // namespace

void measure_cuda(Session& session) {
  measure_as_served(session);
  if (session.wants("cameras", "cuda-mapped")) {
    measure_camera_rows(session, *open_gpu(session, true, {.transfer = cuda::Transfer::mapped}), Memory::host,
                        {{"cuda-mapped", 0}});
  }
  // Where these two cross is where the device should switch.
  for (const auto& [row, fft_from_weights] : {std::pair{"cuda-direct", INT_MAX}, std::pair{"cuda-fft", 1}}) {
    if (!session.wants("filter", row) || !session.wants(full_hd)) continue;
    measure_filters(session, row, *open_gpu(session, false, {.fft_from_weights = fft_from_weights}), full_hd,
                    true);
  }
}

}  // namespace ocelli::bench
