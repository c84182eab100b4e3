#pragma once

#include "ocelli/v1/device.pb.h"
#include "ocelli/v1/event.pb.h"
#include "pipeline/engine/engine.h"
#include "pipeline/resources/report.h"

// The one place where the API's messages become the pipeline's plain structs, and back.
namespace ocelli {

// What is unset takes its default. Throws InvalidSetting.
AnalysisSettings to_settings(const v1::Analysis& analysis);
// With every field set.
v1::Analysis to_message(const AnalysisSettings& settings);
// The part of those two that concerns areas, zones and lines.
void read_shapes(const v1::Analysis& analysis, AnalysisSettings& settings);
void write_shapes(const AnalysisSettings& settings, v1::Analysis& analysis);
v1::Area to_message(const Polygon& polygon);

// These throw InvalidSetting, with a path that starts at the camera, which must be as accepted() leaves it.
WeeklySchedule to_schedule(const v1::Schedule& schedule);
CameraSpec to_spec(const v1::Camera& camera);
DecoderChoice to_choice(v1::Camera::Decoder decoder);
v1::Camera::Decoder to_message(DecodeRoute route);
// Sets the output fields that say how the camera is doing.
void add_status(const CameraStatus& status, v1::Camera& camera);

v1::Event::Type to_message(EventType type);
// Without an id.
v1::Event to_message(const Event& event);
v1::StreamFramesResponse to_message(const std::string& camera, const FrameReport& report);

// Without its capacity.
v1::Device to_message(const std::string& id, Device& hardware, const EngineStatus& status);
// Without its profile.
v1::Capacity to_message(const CapacityReport& report);

v1::Box to_message(Box box);
v1::Track to_message(const Track& track);
v1::Size to_message(Size size);
google::protobuf::Timestamp to_message(UtcTime time);
// Times beyond the clock's range become its ends.
UtcTime to_time(const google::protobuf::Timestamp& timestamp);

}  // namespace ocelli
