#pragma once

#include <string>

#include "ocelli/v1/camera.pb.h"

// A camera's one or two URIs, which share one login and one trust.
namespace ocelli {

// Moves a user and password typed into either URI to their fields. Fields already set win. Throws
// InvalidSetting if the two hold different logins.
void move_login_out_of_uris(v1::Camera& camera);

// Throws invalid_argument for a malformed one, and if both name one stream. Their logins have been moved.
void check_uris(const v1::Camera& camera);

// Whether every stream comes over TLS.
bool all_secure(const v1::Camera& camera);

// Whether `camera` would send a password to a scheme, host or port to which `known` does not.
bool has_new_host(const v1::Camera& camera, const v1::Camera& known);

// Whether a password that was given for `known` may go with `camera`: no host is new, and the trust is the
// same.
bool may_inherit_password(const v1::Camera& camera, const v1::Camera& known);

}  // namespace ocelli
