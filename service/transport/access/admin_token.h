#pragma once

#include <filesystem>
#include <string>

#include "service/model/address.h"

// The token with which a service that has no users file admits others than its own account and root.
namespace ocelli {

// Reads the file, or makes it with a random token if it is missing. Its group may read it only if the folder
// is closed to everyone else. Throws, naming the file.
std::string open_admin_token(const std::filesystem::path& file);

// The token that the package or the image made, if this process may read it, and if the account that owns it
// is also the one that listens at `server`. Otherwise empty.
std::string installed_admin_token(const Address& server);

}  // namespace ocelli
