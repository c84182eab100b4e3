#include "service/outputs/metrics/exposition.h"

#include <limits>

#include "service/model/names.h"
#include "service/model/text.h"
#include "service/outputs/frame_feed.h"
#include "service/outputs/metrics/scrape.h"
#include "service/store/event_log.h"

namespace ocelli {
namespace {

Labels with(Labels labels, const char* name, const std::string& value) {
  labels.push_back({name, value});
  return labels;
}

// One series for all of a camera's lines. Their names are a label, so that the sum starts a new series, and
// does not seem to be reset, when a line is removed.
void add_crossings(Scrape& scrape, const Labels& id, const v1::Camera& camera) {
  std::vector<std::string> lines;
  std::int64_t total = 0;
  for (const auto& line : camera.analysis().lines()) {
    lines.push_back(line.id());
    const auto counts = camera.crossings().find(line.id());
    if (counts != camera.crossings().end()) total += counts->second.forward() + counts->second.backward();
  }
  if (lines.empty()) return;
  scrape.add("ocelli_line_crossings_total", "Crossings of the camera's lines, in either direction.",
             with(id, "lines", join(lines, ",")), total);
}

void add_camera(Scrape& scrape, const v1::Camera& camera) {
  const Labels id = {{"camera", camera_id(camera.name())}};
  scrape.add("ocelli_camera_up", "1 while the camera streams.", id, camera.state() == v1::Camera::STREAMING);
  scrape.add("ocelli_camera_state", "1, with the camera's state as a label.",
             with(id, "state", lower_case(v1::Camera::State_Name(camera.state()))), 1);
  scrape.add("ocelli_camera_motion", "1 while a motion event is open.", id, camera.motion());
  const bool tampered = camera.tampering() != v1::Tampering::KIND_UNSPECIFIED;
  scrape.add("ocelli_camera_tampered", "1 while a tamper event is open, with its kind as a label.",
             with(id, "kind", tampered ? lower_case(v1::Tampering::Kind_Name(camera.tampering())) : ""),
             tampered);
  add_crossings(scrape, id, camera);
  auto place =
      with(with(id, "device", camera.active_device()), "priority", std::to_string(camera.priority()));
  scrape.add("ocelli_camera_info", "1, with the camera's device and priority as labels.", std::move(place),
             1);
  scrape.add("ocelli_camera_shed_level", "0, or 1 at a reduced rate, or 2 for keyframes only.", id,
             static_cast<int>(camera.shedding().level()));
  const auto& frames = camera.frames();
  scrape.add("ocelli_frames_shed_total", "Frames given up on purpose in an overload.", id, frames.shed());
  scrape.add("ocelli_frames_received_total", "Frames that arrived.", id, frames.received());
  scrape.add("ocelli_received_bytes_total", "Coded video that arrived.", id, frames.received_bytes());
  scrape.add("ocelli_frames_skipped_total", "Frames that the settings did not ask for.", id,
             frames.skipped());
  scrape.add("ocelli_frames_analyzed_total", "Frames analysed.", id, frames.analyzed());
  for (const auto& [reason, count] : frames.dropped_by_reason()) {
    scrape.add("ocelli_frames_dropped_total",
               "Frames that the settings asked for and that were not analysed.", with(id, "reason", reason),
               count);
  }
  if (camera.active_decoder() != v1::Camera::DECODER_UNSPECIFIED) {
    const auto& size = camera.stream().size();
    auto labels = with(with(id, "codec", camera.stream().codec()), "decoder", camera.route());
    labels.push_back({"size", std::to_string(size.width()) + "x" + std::to_string(size.height())});
    scrape.add("ocelli_camera_stream_info", "1, with the stream and its decoder as labels.", labels, 1);
  }
  if (const auto& window = camera.real_time(); window.verdict() != v1::RealTime::UNKNOWN) {
    scrape.add("ocelli_camera_real_time", "1 if the camera was real time over the latest window.", id,
               window.verdict() == v1::RealTime::REAL_TIME);
    scrape.add("ocelli_camera_latency_p99_seconds", "Over the latest window.", id,
               window.latency_p99_seconds());
  }
}

void add_decoders(Scrape& scrape, const Labels& id, const v1::HardwareDecoders& decoders) {
  scrape.add("ocelli_device_decoders", "Open hardware decoders.", id, decoders.open());
  scrape.add("ocelli_device_decoder_limit", "The driver's limit on them; 0 while unknown.", id,
             decoders.limit());
  scrape.add("ocelli_device_decoder_streams", "Streams on them.", id, decoders.streams());
  scrape.add("ocelli_device_shared_decoder_streams", "Those on a shared decoder.", id,
             decoders.shared_streams());
}

void add_device(Scrape& scrape, const Labels& id, const v1::Device& device) {
  auto labels = with(id, "kind", lower_case(v1::Device::Kind_Name(device.kind())));
  scrape.add("ocelli_device_info", "1, with what the device is as labels.",
             with(with(labels, "name", device.display_name()), "driver", device.driver_version()), 1);
  scrape.add("ocelli_device_cameras", "Cameras on the device.", id, device.cameras());
  scrape.add("ocelli_device_streaming_cameras", "Those that stream.", id, device.streaming_cameras());
  scrape.add("ocelli_device_real_time_cameras", "Those that are real time.", id, device.real_time_cameras());
  scrape.add("ocelli_device_parked_cameras", "Cameras that wait for room.", id, device.parked_cameras());
  scrape.add("ocelli_device_shed_cameras", "Cameras that are being shed.", id, device.shed_cameras());
  scrape.add("ocelli_device_overloaded", "1 while cameras are shed, with the exhausted resource as a label.",
             with(id, "resource", device.exhausted_resource()), !device.exhausted_resource().empty());
  scrape.add("ocelli_device_draining", "1 while the device takes no cameras.", id, device.draining());
  scrape.add("ocelli_device_allocations_total", "Allocations of device or pinned memory.", id,
             device.allocations());
  if (const auto& window = device.real_time(); window.verdict() != v1::RealTime::UNKNOWN) {
    scrape.add("ocelli_real_time", "1 if the device was real time over the latest window.", id,
               window.verdict() == v1::RealTime::REAL_TIME);
    scrape.add("ocelli_analyzed_ratio", "Of the frames asked for, over the latest window.", id,
               window.analyzed_ratio());
    scrape.add("ocelli_latency_p99_seconds", "Over the latest window.", id, window.latency_p99_seconds());
    scrape.add("ocelli_lag_growth_seconds", "Of the worst camera, over the latest window.", id,
               window.lag_growth_seconds());
  }
  const auto& work = device.work();
  scrape.add("ocelli_device_busy_seconds_total", "Time spent analysing.", id, work.busy_seconds());
  scrape.add("ocelli_upload_bytes_total", "Frames copied to the device.", id, work.upload_bytes());
  scrape.add("ocelli_upload_seconds_total", "Time spent copying them.", id, work.upload_seconds());
  scrape.add("ocelli_upload_overlap_seconds_total", "The part of that time during which kernels ran.", id,
             work.upload_overlap_seconds());
}

void add_capacity(Scrape& scrape, const Labels& id, const v1::Capacity& capacity) {
  const auto labels = with(id, "profile", capacity.profile());
  const auto& fit = capacity.with_headroom();
  scrape.add("ocelli_capacity_cameras", "Cameras of a profile that the device sustains, with headroom.",
             labels, fit.total_cameras());
  scrape.add("ocelli_capacity_additional_cameras", "Those that fit beside the cameras running.", labels,
             fit.additional_cameras());
  scrape.add("ocelli_capacity_limit_cameras",
             "Cameras of a profile that the device sustains, without headroom.", labels,
             capacity.at_limit().total_cameras());
  scrape.add("ocelli_capacity_info", "1, with the bottleneck and the basis of the figure as labels.",
             with(with(labels, "bottleneck", fit.bottleneck()), "basis",
                  lower_case(v1::Capacity::Basis_Name(capacity.basis()))),
             1);
}

void add_service(Scrape& scrape, Backend& backend, int subscribers) {
  add_process(scrape, subscribers);
  const auto log = backend.events().status();
  scrape.add("ocelli_events_stored_total", "Events written to the log.", {}, log.written);
  scrape.add("ocelli_events_lost_total", "Events lost because too many waited for the disk.", {}, log.lost);
  scrape.add("ocelli_events_waiting", "Events not yet written.", {}, log.waiting);
  scrape.add("ocelli_event_log_up", "0 while events cannot be written.", {}, log.problem.empty());
  scrape.add("ocelli_storage_writable", "0 while the state folder refuses writes.", {}, log.problem.empty());
  scrape.add("ocelli_database_bytes", "The database with its write-ahead log.", {},
             database_bytes(backend.events().store().path()));
  const auto now = std::chrono::system_clock::now();
  scrape.add("ocelli_event_log_reach_seconds", "How far back the log reaches.", {},
             std::max(0.0, Seconds(now - log.oldest_time.value_or(now)).count()));
  scrape.add("ocelli_event_log_cut_short", "1 while a limit other than their age removes events.", {},
             !log.cut_short_by.empty());
  scrape.add("ocelli_subscriber_missed_frames_total", "Frames' results thrown away for slow subscribers.", {},
             backend.frames().missed());
}

}  // namespace

std::string render_metrics(Backend& backend, std::vector<prometheus::MetricFamily> histograms,
                           std::span<const StreamProfile> profiles, int subscribers) {
  Scrape scrape(std::move(histograms));
  add_service(scrape, backend, subscribers);
  for (const auto& device : backend.devices()) {
    const Labels id = {{"device", device_id(device.name())}};
    add_device(scrape, id, device);
    // Sums over devices must count each piece of hardware once.
    if (!device.shares_hardware_with().empty()) continue;
    add_decoders(scrape, id, device.decoders());
    v1::Capacity capacity;
    for (const auto& profile : profiles) {
      try {
        capacity = backend.capacity(id.front().value, {.stream = profile});
        add_capacity(scrape, id, capacity);
      } catch (const Error& error) {
        // One profile that this installation cannot decode must not cost the whole scrape.
        if (error.code() != ErrorCode::unsupported) throw;
      }
    }
    // What is in use does not depend on the profile asked about.
    for (const auto& resource : capacity.resources()) {
      if (!resource.has_utilization_ratio()) continue;
      scrape.add("ocelli_resource_utilization_ratio", "The share of a resource's limit that is in use.",
                 with(id, "resource", resource.resource()), resource.utilization_ratio());
    }
  }
  const auto page = backend.cameras({}, std::numeric_limits<int>::max());
  for (const auto& camera : page.cameras) add_camera(scrape, camera);
  return scrape.text();
}

}  // namespace ocelli
