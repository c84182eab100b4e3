#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "ocelli/v1/camera.pb.h"
#include "service/fleet/kube/client.h"

namespace ocelli::fleet {

inline constexpr kube::Kind camera_kind{"/apis/ocelli.io/v1", "cameras"};
inline constexpr kube::Kind camera_view_kind{"/apis/ocelli.io/v1", "cameraviews"};

// Only a Secret with this label, set to "true", gives a camera its password. Otherwise whoever may write a
// Camera could have any Secret of the namespace sent to a host of theirs.
inline constexpr const char* password_label = "ocelli.io/camera-password";
bool has_password_label(const kube::Json& secret);

// With this annotation set to "true", a camera runs whether or not it fits.
inline constexpr const char* force_annotation = "ocelli.io/force";

// A camera with this annotation is given no worker. Its value says why.
inline constexpr const char* quarantine_annotation = "ocelli.io/quarantined";

// Whether a field of v1::Camera is part of the resource's spec.
bool in_spec(const google::protobuf::FieldDescriptor& field);

struct SecretKey {
  std::string name;
  std::string key = "password";
  bool operator==(const SecretKey&) const = default;
};

// The controller assigns `worker`, and resets the rest as it does so. From then on that worker writes the
// rest. Every write carries the version that was read.
struct CameraStanding {
  std::string worker;
  v1::Camera::State state = v1::Camera::PENDING;
  std::string reason;
  std::optional<bool> real_time;  // unset until it is judged
  std::string learned_profile;    // outlasts a move, but not a change of URI
  std::int64_t observed_generation = 0;
  std::string learned_main_profile;
  v1::MainStream::State main_state = v1::MainStream::STATE_UNSPECIFIED;  // without a main stream, or a report
  std::string main_reason;
  bool operator==(const CameraStanding&) const = default;
};

// A Camera custom resource. Its spec is the input fields of v1::Camera in lowerCamelCase, without name, etag,
// device, password and password_file, and with passwordSecretRef.
struct CameraResource {
  std::string id;  // the object's name
  std::string uid;
  std::string version;
  std::int64_t generation = 0;
  v1::Camera camera;  // the spec, with name and create_time
  std::optional<SecretKey> password;
  bool forced = false;                    // by force_annotation
  std::optional<std::string> quarantine;  // by quarantine_annotation
  // Why the spec cannot be used, though the schema let it through. `camera` then still says whether it is
  // paused, and has its privacy areas unless they are unreadable.
  std::string problem;
  bool unreadable_privacy = false;
  CameraStanding status;
  // In the status too, but no part of the standing, so that it outlasts every move. Without a mode for none.
  v1::Arming arming;
};

// Never throws for what a spec holds: that is its `problem`.
CameraResource read_camera(const kube::Json& object);
// The object's spec.
kube::Json to_spec(const v1::Camera& camera, const std::optional<SecretKey>& password);
// The ownerReferences of an object that Kubernetes is to delete with the camera.
kube::Json owned_by(const CameraResource& camera);
// A merge patch that sets the whole standing, if the object is still at `version`.
kube::Json status_patch(const CameraStanding& status, const std::string& version);
// A merge patch that sets only the status's arming.
kube::Json arming_patch(const v1::Arming& arming);

}  // namespace ocelli::fleet
