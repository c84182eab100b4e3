#include <google/protobuf/util/time_util.h>

#include <algorithm>
#include <cmath>

#include "service/model/arming.h"
#include "service/model/convert.h"
#include "service/model/event_kinds.h"
#include "service/model/fields.h"
#include "service/model/names.h"
#include "service/model/text.h"

namespace ocelli {
namespace {

template <typename Count>
void fill(const ByClass<Count>& counts, google::protobuf::Map<std::string, Count>& message) {
  for (const auto& [kind, count] : counts) {
    if (count > 0) message[std::string(name_of(kind))] = count;
  }
}

void fill(const Crossings& crossings, v1::Crossings& message) {
  message.set_forward(crossings.forward);
  message.set_backward(crossings.backward);
  fill(crossings.forward_by_class, *message.mutable_forward_by_class());
  fill(crossings.backward_by_class, *message.mutable_backward_by_class());
}

void fill(const SceneStatus& scene, v1::Camera& camera) {
  show_armed(scene.armed, camera);
  if (scene.tampering) camera.set_tampering(to_proto_enum<v1::Tampering::Kind>(*scene.tampering));
  for (const auto& [line, crossings] : scene.crossings) fill(crossings, (*camera.mutable_crossings())[line]);
  for (const auto& [zone, tracks] : scene.occupancy) (*camera.mutable_occupancy())[zone] = tracks;
  for (const auto& [zone, tracks] : scene.occupancy_by_class) {
    fill(tracks, *(*camera.mutable_occupancy_by_class())[zone].mutable_classes());
  }
}

void fill(const Event& event, v1::Event::Motion& motion) {
  for (const Box& box : event.boxes) *motion.add_boxes() = to_message(box);
  for (const Track& track : event.tracks) *motion.add_tracks() = to_message(track);
  *motion.mutable_source_size() = to_message(event.source_size);
  motion.set_duration_seconds(event.duration.count());
  motion.set_reason(printable(event.reason));
}

void fill(const Event& event, v1::Event::StateChange& change) {
  change.set_state(to_proto_enum<v1::Camera::State>(event.state));
  change.set_previous_state(to_proto_enum<v1::Camera::State>(event.previous_state));
  change.set_reason(printable(event.reason));
}

void fill(const Event& event, v1::Event::Visit& visit) {
  visit.set_zone(event.place);
  *visit.mutable_track() = to_message(event.track);
  *visit.mutable_source_size() = to_message(event.source_size);
  visit.set_duration_seconds(event.duration.count());
  visit.set_reason(printable(event.reason));
}

void fill(const Event& event, v1::Event::Crossing& crossing) {
  crossing.set_line(event.place);
  crossing.set_direction(event.direction == Direction::forward ? v1::Line::FORWARD : v1::Line::BACKWARD);
  *crossing.mutable_track() = to_message(event.track);
  *crossing.mutable_source_size() = to_message(event.source_size);
  fill(event.crossings, *crossing.mutable_counts());
}

void fill(const Event& event, v1::Tampering& tampering) {
  tampering.set_kind(to_proto_enum<v1::Tampering::Kind>(event.tampering));
  tampering.set_duration_seconds(event.duration.count());
  tampering.set_reason(printable(event.reason));
}

void add_details(const Event& event, v1::Event& message) {
  const auto* details = field_at(*v1::Event::descriptor(), kind_of(message.type()).details());
  switch (static_cast<v1::Event::DetailsCase>(details != nullptr ? details->number() : 0)) {
    case v1::Event::kMotion:
      return fill(event, *message.mutable_motion());
    case v1::Event::kStateChange:
      return fill(event, *message.mutable_state_change());
    case v1::Event::kVisit:
      return fill(event, *message.mutable_visit());
    case v1::Event::kCrossing:
      return fill(event, *message.mutable_crossing());
    case v1::Event::kSceneChange:
      return message.mutable_scene_change()->set_reason(printable(event.reason));
    case v1::Event::kTampering:
      return fill(event, *message.mutable_tampering());
    case v1::Event::DETAILS_NOT_SET:
      break;
  }
}

void fill(const RealTimeStatus& status, v1::RealTime& message) {
  message.set_verdict(to_proto_enum<v1::RealTime::Verdict>(status.verdict));
  message.set_reason(printable(status.reason));
  message.set_analyzed_ratio(status.analysed_ratio);
  message.set_latency_p50_seconds(status.latency_p50.count());
  message.set_latency_p99_seconds(status.latency_p99.count());
  message.set_lag_growth_seconds(status.lag_growth.count());
}

void fill(const FrameCounters& counters, v1::FrameCounts& message) {
  message.set_received(counters.received);
  message.set_received_bytes(counters.received_bytes);
  message.set_skipped(counters.skipped);
  message.set_analyzed(counters.analysed);
  message.set_shed(counters.shed);
  std::uint64_t dropped = 0;
  for (std::size_t i = 0; i < drop_reason_names.size(); ++i) {
    (*message.mutable_dropped_by_reason())[std::string(drop_reason_names.at(i))] = counters.dropped.at(i);
    dropped += counters.dropped.at(i);
  }
  message.set_dropped(dropped);
}

void fill(const StreamInfo& stream, v1::VideoStream& message) {
  message.set_codec(std::string(to_string(stream.codec)));
  *message.mutable_size() = to_message(stream.size);
  message.set_fps(stream.fps);
  message.set_bits_per_second(static_cast<double>(stream.bits_per_second));
}

v1::MainStream::State main_state(CameraState state) {
  switch (state) {
    case CameraState::connecting:
      return v1::MainStream::CONNECTING;
    case CameraState::streaming:
    case CameraState::frozen:
      return v1::MainStream::STREAMING;
    case CameraState::stalled:
      return v1::MainStream::STALLED;
    case CameraState::auth_failed:
      return v1::MainStream::AUTH_FAILED;
    case CameraState::offline:
      return v1::MainStream::OFFLINE;
    case CameraState::parked:
    case CameraState::paused:
      break;
  }
  return v1::MainStream::IDLE;
}

void fill(const MainStreamStatus& status, v1::MainStream& message) {
  message.set_state(status.wanted ? main_state(status.state) : v1::MainStream::IDLE);
  if (status.wanted) message.set_state_reason(printable(status.reason));
  if (status.since != UtcTime()) *message.mutable_state_time() = to_message(status.since);
  if (status.stream) fill(*status.stream, *message.mutable_stream());
  message.set_received_bytes(status.received_bytes);
  message.set_lag_seconds(status.lag.count());
}

void fill(const LookCounters& looks, const TrackCounts& tracks, v1::LookCounts& message) {
  message.set_made(looks.made);
  message.set_missed(looks.missed);
  message.set_tracks(tracks.tracks);
  message.set_tracks_looked_at(tracks.looked_at);
  message.set_tracks_classified(tracks.classified);
}

void fill(const DetectorInfo& info, const EngineStatus& status, v1::Detector& message) {
  message.set_model(printable(info.model));
  *message.mutable_input_size() = to_message(info.input);
  fill(status.looks, status.tracks, *message.mutable_looks());
  message.set_busy_seconds(status.look_time.count());
}

void fill(const EngineStatus& status, v1::Work& work) {
  work.set_batches(status.batches);
  work.set_frames(status.frames);
  work.set_busy_seconds(status.timings.busy.count());
  for (std::size_t i = 0; i < stage_names.size(); ++i) {
    (*work.mutable_stage_seconds())[std::string(stage_names.at(i))] = status.timings.stages.at(i).count();
  }
  work.set_upload_bytes(status.timings.upload_bytes);
  work.set_upload_seconds(status.timings[Stage::upload].count());
  work.set_upload_overlap_seconds(status.timings.upload_overlap.count());
}

void fill(const ShedStatus& status, v1::Shedding& message) {
  message.set_level(status.level == ShedLevel::keyframes_only ? v1::Shedding::KEYFRAMES_ONLY
                                                              : v1::Shedding::REDUCED_RATE);
  message.set_fps(status.fps);
  message.set_reason(printable(status.reason));
}

void fill(const DecoderUse& use, v1::HardwareDecoders& message) {
  message.set_open(use.decoders);
  message.set_streams(use.streams);
  message.set_shared_streams(use.shared_streams);
  message.set_limit(use.limit);
}

void fill(const Fit& fit, v1::Capacity::Fit& message) {
  message.set_total_cameras(fit.total);
  message.set_additional_cameras(fit.additional);
  message.set_bottleneck(std::string(to_string(fit.bottleneck)));
}

}  // namespace

v1::Camera::Decoder to_message(DecodeRoute route) {
  if (route == DecodeRoute::none) return v1::Camera::DECODER_UNSPECIFIED;
  return in_hardware(route) ? v1::Camera::HARDWARE : v1::Camera::SOFTWARE;
}

void add_status(const CameraStatus& status, v1::Camera& camera) {
  camera.set_state(to_proto_enum<v1::Camera::State>(status.state));
  camera.set_state_reason(printable(status.reason));
  *camera.mutable_state_time() = to_message(status.since);
  if (status.stream) {
    fill(*status.stream, *camera.mutable_stream());
    *camera.mutable_stream()->mutable_analysis_size() = to_message(status.analysis_size);
  }
  // One that could not start has no status of its main stream.
  if (!camera.main_uri().empty())
    fill(status.main.value_or(MainStreamStatus()), *camera.mutable_main_stream());
  camera.set_active_decoder(to_message(status.route));
  camera.set_active_decoder_reason(printable(status.route_reason));
  if (status.route == DecodeRoute::software) camera.set_route("software");
  if (status.route == DecodeRoute::hardware) camera.set_route("hardware");
  if (status.route == DecodeRoute::shared) camera.set_route("shared_hardware");
  if (status.shed.level != ShedLevel::none) fill(status.shed, *camera.mutable_shedding());
  camera.set_motion(status.motion);
  fill(status.scene, camera);
  fill(status.frames, *camera.mutable_frames());
  if (status.looks) fill(*status.looks, status.scene.tracks, *camera.mutable_looks());
  fill(status.real_time, *camera.mutable_real_time());
}

v1::Event::Type to_message(EventType type) {
  return to_proto_enum<v1::Event::Type>(type);
}

v1::Event to_message(const Event& event) {
  v1::Event message;
  message.set_camera(printable(event.camera));
  message.set_type(to_message(event.type));
  *message.mutable_time() = to_message(event.time);
  message.set_frame(event.frame);
  message.set_offset_seconds(Seconds(event.offset).count());
  add_details(event, message);
  for (const auto& [awaited, kind] :
       {std::pair(event.awaits_picture, v1::Evidence::PICTURE), {event.awaits_clip, v1::Evidence::CLIP}}) {
    if (!awaited) continue;
    v1::EvidenceStatus& status = *message.add_evidence_status();
    status.set_kind(kind);
    status.set_state(v1::EvidenceStatus::PENDING);
  }
  return message;
}

v1::StreamFramesResponse to_message(const std::string& camera, const FrameReport& report) {
  v1::StreamFramesResponse message;
  message.set_camera(camera);
  message.set_frame(report.frame);
  *message.mutable_time() = to_message(report.time);
  message.set_offset_seconds(Seconds(report.offset).count());
  *message.mutable_source_size() = to_message(report.shape.source);
  for (const Blob& blob : report.result.blobs)
    *message.add_boxes() = to_message(report.shape.to_source(blob.box));
  for (const Track& track : report.tracks) *message.add_tracks() = to_message(track);
  message.set_blob_count(report.result.blob_count);
  message.set_motion(report.motion);
  const auto pixels = static_cast<double>(report.shape.analysis().pixels());
  message.set_foreground_ratio(report.result.foreground_pixels / pixels);
  message.set_edge_ratio(report.result.edge_pixels / pixels);
  return message;
}

v1::Device to_message(const std::string& id, Device& hardware, const EngineStatus& status) {
  const DeviceInfo& info = hardware.info();
  const DeviceMemory memory = hardware.memory();
  v1::Device device;
  device.set_name(device_name(id));
  device.set_kind(info.kind == DeviceKind::cuda ? v1::Device::CUDA : v1::Device::CPU);
  device.set_display_name(printable(info.name));
  device.set_driver_version(info.driver);
  device.set_threads(info.threads);
  device.set_decode_engines(info.decode_engines);
  device.set_no_hardware_decoding_reason(printable(info.no_hardware_decoding));
  device.set_memory_bytes(memory.total_bytes);
  device.set_available_memory_bytes(memory.available_bytes);
  device.set_allocations(memory.allocations);
  if (info.decode_engines > 0) fill(hardware.decoders().use(), *device.mutable_decoders());
  device.set_cameras(status.cameras - status.parked);
  device.set_parked_cameras(status.parked);
  device.set_shed_cameras(status.shed_cameras);
  if (status.exhausted) device.set_exhausted_resource(std::string(to_string(*status.exhausted)));
  device.set_streaming_cameras(status.streaming);
  device.set_real_time_cameras(status.real_time_cameras);
  fill(status.real_time, *device.mutable_real_time());
  fill(status, *device.mutable_work());
  if (const Detector* const detector = hardware.detector())
    fill(detector->info(), status, *device.mutable_detector());
  return device;
}

v1::Capacity to_message(const CapacityReport& report) {
  v1::Capacity capacity;
  capacity.set_decoder(to_message(report.route));
  fill(report.at_limit, *capacity.mutable_at_limit());
  fill(report.with_headroom, *capacity.mutable_with_headroom());
  capacity.set_headroom_ratio(report.headroom);
  capacity.set_basis(to_proto_enum<v1::Capacity::Basis>(report.basis));
  for (const auto& budget : report.resources) {
    auto& resource = *capacity.add_resources();
    resource.set_resource(std::string(to_string(budget.resource)));
    resource.set_unit(std::string(unit_of(budget.resource)));
    resource.set_used(budget.used);
    resource.set_limit(budget.limit);
    resource.set_per_camera(budget.per_camera);
    if (const auto use = budget.utilization()) resource.set_utilization_ratio(*use);
    resource.set_basis(to_proto_enum<v1::Capacity::Basis>(budget.basis));
    resource.set_limit_is_lower_bound(budget.limit_is_lower_bound);
  }
  for (const auto& note : report.notes) capacity.add_notes(printable(note));
  return capacity;
}

v1::Box to_message(Box box) {
  v1::Box message;
  message.set_x(box.x);
  message.set_y(box.y);
  message.set_width(box.width);
  message.set_height(box.height);
  return message;
}

v1::Track to_message(const Track& track) {
  v1::Track message;
  message.set_id(track.id);
  *message.mutable_box() = to_message(track.box);
  message.set_class_(to_proto_enum<v1::Object::Class>(track.classification.kind));
  message.set_label(printable(track.classification.label));
  // Or a float's 0.87 would be shown as 0.87000000476837158.
  message.set_confidence(std::round(1000.0 * track.classification.confidence) / 1000);
  return message;
}

v1::Size to_message(Size size) {
  v1::Size message;
  message.set_width(size.width);
  message.set_height(size.height);
  return message;
}

google::protobuf::Timestamp to_message(UtcTime time) {
  const auto micros = std::chrono::floor<std::chrono::microseconds>(time.time_since_epoch());
  return google::protobuf::util::TimeUtil::MicrosecondsToTimestamp(micros.count());
}

UtcTime to_time(const google::protobuf::Timestamp& timestamp) {
  constexpr std::int64_t range_seconds = 9'000'000'000;  // 64 bits of nanoseconds hold a little more
  const std::chrono::seconds seconds(std::clamp(timestamp.seconds(), -range_seconds, range_seconds));
  return UtcTime(seconds + std::chrono::nanoseconds(timestamp.nanos()));
}

}  // namespace ocelli
