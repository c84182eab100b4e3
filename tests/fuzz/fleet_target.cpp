// Cameras and workers' Leases, as the API server sends them.
#include <nlohmann/json.hpp>

#include "service/fleet/camera_resource.h"
#include "service/fleet/kube/replies.h"
#include "service/fleet/worker_record.h"
#include "service/model/text.h"
#include "tests/fuzz/target.h"

namespace ocelli::fuzz {
namespace {

void feed_camera(kube::Json object) {
  const fleet::CameraResource read = fleet::read_camera(object);
  require(v1::Camera().ParseFromString(read.camera.SerializeAsString()) && !read.camera.has_password());
  if (!read.problem.empty()) return;
  object["spec"] = fleet::to_spec(read.camera, read.password);
  require(fleet::read_camera(object).problem.empty());
}

const Target objects("fleet", [](const std::string& input) {
  const kube::Json object = kube::parse_object(input);
  if (object.contains("spec") && object["spec"].contains("uri")) return feed_camera(object);
  fleet::read_camera(object);
  const kube::Json again = fleet::to_lease(fleet::read_worker(object));
  require(fleet::read_worker(again).name == fleet::worker_of_lease(printable(kube::name_of(object))));
});

}  // namespace
}  // namespace ocelli::fuzz
