// Cameras, their schema and workers' Leases, in one file since JSON takes long to compile.
#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "pipeline/base/text_file.h"
#include "service/fleet/camera_definition.h"
#include "service/fleet/camera_resource.h"
#include "service/fleet/worker_record.h"
#include "service/model/camera_fields.h"
#include "tests/pipeline/resources/pretend_machine.h"
#include "tests/service/failure.h"
#include "tests/service/parse_message.h"

namespace ocelli::fleet {
namespace {

using kube::Json;
using testing::fails_with;
using ::testing::HasSubstr;
using ::testing::Not;

CameraResource with_spec(const Json& spec) {
  return read_camera({{"metadata", {{"name", "door"}}}, {"spec", spec}});
}

std::string problem_of(const char* spec) {
  return with_spec(Json::parse(spec)).problem;
}

TEST(CameraResource, ASpecComesBackAsItWasWritten) {
  const v1::Camera camera = testing::Text{R"(
    name: "cameras/door" uri: "rtsp://cam/1" user: "eve" transport: UDP priority: 0 profile: "640x360@5"
    main_uri: "rtsp://cam/0" main_profile: "1280x720@5"
    labels {key: "floor" value: "2"} node_selector {key: "site" value: "north"}
    schedule {periods {days: MONDAY start: "08:00" end: "09:00"}}
    analysis {max_side: 0 filter {kind: CUSTOM rows {weights: [0.1, 0.9]}}
              lines {id: "gate" start {x: 0 y: 0} end {x: 1 y: 0.3}}})"};
  v1::Camera given = camera;
  given.set_password("secret");
  given.set_state(v1::Camera::STREAMING);
  given.set_decoder(v1::Camera::DECODER_UNSPECIFIED);
  const Json spec = to_spec(given, SecretKey{"login", "pw"});
  EXPECT_EQ(spec.at("analysis").at("maxSide"), 0);
  const CameraResource read = with_spec(spec);
  EXPECT_EQ(read.problem, "");
  EXPECT_EQ(comparable(read.camera), comparable(camera));
  EXPECT_EQ(read.password, (SecretKey{"login", "pw"}));
}

TEST(CameraResource, ReadsMetadataAndStatus) {
  const CameraStanding status{"w",
                              v1::Camera::STALLED,
                              "no frames",
                              false,
                              "64x64@5:h264",
                              3,
                              "128x128@5:h264",
                              v1::MainStream::OFFLINE,
                              "no path"};
  Json object =
      Json::parse(R"({"spec": {"uri": "rtsp://cam/", "transport": "udp"}, "metadata": {"name": "door",
      "generation": 4, "creationTimestamp": "1970-01-01T00:01:00Z", "annotations": {"ocelli.io/force": "true"}}})");
  object.merge_patch(status_patch(status, "17"));
  const CameraResource read = read_camera(object);
  EXPECT_EQ(read.status, status);
  EXPECT_EQ(read.version, "17");
  EXPECT_EQ(read.generation, 4);
  EXPECT_TRUE(read.forced);
  EXPECT_EQ(read.camera.create_time().seconds(), 60);
  EXPECT_EQ(read.camera.transport(), v1::Camera::UDP);

  object.merge_patch(status_patch({}, "18"));
  EXPECT_EQ(read_camera(object).status, CameraStanding{});
  object["status"]["state"] = "DREAMING";
  EXPECT_EQ(read_camera(object).status.state, v1::Camera::STATE_UNSPECIFIED);
}

TEST(CameraResource, WhatCannotBeUsedIsAProblem) {
  EXPECT_THAT(problem_of(R"({"uri": "a.mp4", "profile": "1x1"})"), HasSubstr("bad profile"));
  EXPECT_THAT(problem_of(R"({"uri": "a.mp4", "schedule": {"timeZone": "Mars"}})"), HasSubstr("IANA"));
  EXPECT_THAT(problem_of(R"({"uri": "a.mp4", "analysis": {"faces": 1}})"),
              HasSubstr("spec.analysis has 'faces'"));
  EXPECT_THAT(problem_of(R"({"uri": "a.mp4", "passwordFile": "x"})"), HasSubstr("passwordFile"));
  EXPECT_THAT(problem_of(R"({"uri": "a.mp4", "priority": "high"})"), HasSubstr("priority"));
  EXPECT_THAT(problem_of("7"), HasSubstr("must be an object"));
}

TEST(CameraResource, ASpecThatCannotBeUsedStillGivesItsPrivacyAreasAndItsPause) {
  Json spec = Json::parse(R"({"uri": "a.mp4", "paused": true, "analysis": {"faces": 1,
      "privacy": [{"polygon": [{"x": 0, "y": 0}, {"x": 1, "y": 0}, {"x": 1, "y": 1}]}]}})");
  const CameraResource read = with_spec(spec);
  EXPECT_THAT(read.problem, HasSubstr("faces"));
  EXPECT_TRUE(read.camera.paused());
  EXPECT_EQ(read.camera.analysis().privacy_size(), 1);
  EXPECT_FALSE(read.unreadable_privacy);
  spec["analysis"]["privacy"][0]["blur"] = 3;
  EXPECT_TRUE(with_spec(spec).unreadable_privacy);
}

TEST(CameraResource, APasswordInTheUriIsRefusedAndNotKept) {
  for (const std::string field : {"uri", "mainUri"}) {
    Json spec = {{"uri", "rtsp://cam/2"}};
    spec[field] = "rtsp://eve:hunter2@cam/1";
    const CameraResource read = with_spec(spec);
    EXPECT_THAT(read.problem, HasSubstr(field + " holds a password"));
    EXPECT_THAT(read.problem, HasSubstr("passwordSecretRef"));
    EXPECT_THAT(read.problem + read.camera.DebugString(), Not(HasSubstr("hunter2")));
  }
}

TEST(CameraSchema, TheCommittedDefinitionIsCurrent) {
  EXPECT_TRUE(read_text_file(OCELLI_SOURCE_DIR "/deploy/helm/ocelli/crds/camera.yaml", 1 << 20) ==
              camera_definition())
      << "run: build/ocelli crd > deploy/helm/ocelli/crds/camera.yaml";
}

// Every number of the schema, by its place in a spec. A list stands for its first item.
void collect_ranges(const Json& schema, const std::string& place, std::map<std::string, Json>& ranges) {
  if (schema.contains("minimum")) ranges[place] = schema;
  if (schema.contains("items")) collect_ranges(schema["items"], place + "/0", ranges);
  if (!schema.contains("properties")) return;
  for (const auto& [name, inner] : schema["properties"].items()) {
    if (name != "true") collect_ranges(inner, place + "/" + name, ranges);
  }
}

TEST(CameraSchema, ItsRangesAreTheServices) {
  Json base = Json::parse(R"({"uri": "a.mp4", "analysis": {
      "edges": {"low": 0, "high": 2040}, "background": {"mog2": {"varMin": 0.01, "varMax": 65025}},
      "lines": [{"id": "gate", "start": {"x": 0.2, "y": 0.2}, "end": {"x": 0.7, "y": 0.7}}],
      "ignore": [{"polygon": [{"x": 0.2, "y": 0.2}, {"x": 0.9, "y": 0.3}, {"x": 0.4, "y": 0.9}]}]}})");
  Json& analysis = base["analysis"];
  analysis["zones"] = analysis["privacy"] = analysis["ignore"];
  analysis["zones"][0]["id"] = "yard";
  std::map<std::string, Json> ranges;
  collect_ranges(spec_schema(), "", ranges);
  EXPECT_GT(ranges.size(), 40);
  for (const auto& [place, range] : ranges) {
    const auto takes = [&, at = Json::json_pointer(place)](double value) {
      Json spec = base;
      spec[at] = value;
      return with_spec(spec).problem.empty();
    };
    const double low = range["minimum"];
    const double high = range["maximum"];
    const double least = range["type"] == "integer" ? 1 : 1e-6;
    EXPECT_TRUE(takes(low) && takes(high)) << place;
    EXPECT_FALSE(takes(low - least) || takes(high + least)) << place;
  }
}

WorkerRecord some_worker() {
  WorkerRecord worker{"w-1", "run", "[::1]:50051", "node", {{"site", "north"}}, testing::pretend_machine(),
                      true};
  worker.machine.device.id = "GPU-1";
  worker.machine.limits.headroom = 0.2;
  worker.machine.limits.total[Resource::decoder_sessions] = HUGE_VAL;
  worker.machine.costs.scale[Resource::gpu_time] = 1.5;
  return worker;
}

template <typename Edit>
Json edited_lease(Edit edit) {
  Json lease = to_lease(some_worker());
  Json& annotation = lease["metadata"]["annotations"]["ocelli.io/worker"];
  Json record = Json::parse(annotation.get<std::string>());
  edit(record);
  annotation = record.dump();
  return lease;
}

TEST(WorkerRecord, ComesBackAsItWasWritten) {
  const WorkerRecord worker = some_worker();
  const WorkerRecord read = read_worker(to_lease(worker));
  EXPECT_EQ(published_text(to_lease(read)), published_text(to_lease(worker)));
  EXPECT_EQ(
      std::tie(read.name, read.run, read.address, read.node, read.node_labels, read.draining),
      std::tie(worker.name, worker.run, worker.address, worker.node, worker.node_labels, worker.draining));
  EXPECT_EQ(read.machine.costs.calibration, worker.machine.costs.calibration);
  EXPECT_EQ(read.machine.limits.total, worker.machine.limits.total);
  EXPECT_EQ(read.machine.limits.headroom, 0.2);
  EXPECT_EQ(read.machine.costs.scale, worker.machine.costs.scale);
  EXPECT_EQ(read.machine.device.kind, DeviceKind::cuda);
}

TEST(WorkerRecord, ALaterVersionsIsRead) {
  const Json lease = edited_lease([](Json& record) {
    record["mood"] = "fine";
    record["machine"].update({{"formatVersion", 2}, {"fans", 3}});
    record["machine"]["costs"]["hardware.av1"] = 1;
    record["machine"]["limits"].push_back({{"resource", "power"}, {"limit", 700}});
  });
  EXPECT_EQ(published_text(to_lease(read_worker(lease))), published_text(to_lease(some_worker())));
}

TEST(WorkerRecord, WhatAnEarlierVersionLacksTakesItsDefault) {
  const Machine machine = read_worker(edited_lease([](Json& record) {
                            record["machine"]["costs"].erase("live.descriptors");
                            record["machine"]["costs"].erase("hardware.h264.host_bytes.fixed");
                            record["machine"]["costs"].erase("hardware.mjpeg");
                            record["machine"]["limits"].erase(static_cast<int>(Resource::descriptors));
                          })).machine;
  EXPECT_EQ(machine.costs.calibration, some_worker().machine.costs.calibration);
  EXPECT_GT(machine.limits.total[Resource::descriptors], 1e9);
}

TEST(WorkerRecord, DamageIsNamed) {
  const auto reading = [](const Json& lease) { return [lease] { read_worker(lease); }; };
  EXPECT_THAT(reading(Json::object()), fails_with(ErrorCode::damaged, "ocelli.io/worker"));
  EXPECT_THAT(reading(edited_lease([](Json& record) { record.erase("machine"); })),
              fails_with(ErrorCode::damaged, "'worker-w-1' is not a worker's: it has no report"));
  EXPECT_THAT(reading(edited_lease([](Json& record) { record["machine"]["costs"]["live.bytes"] = -1; })),
              fails_with(ErrorCode::damaged, "live.bytes"));
}

}  // namespace
}  // namespace ocelli::fleet
