#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace ocelli {

// An empty path was not given.
struct AccessOptions {
  std::filesystem::path users;
  // These two count only without users.
  std::filesystem::path admin_token;
  bool open = false;  // whoever connects is an admin
  std::filesystem::path certificate;
  std::filesystem::path key;
  std::filesystem::path client_authority;
  std::vector<std::string> hosts;  // as host_of() gives them
  bool any_address = false;        // whether any numeric address is a host of ours, or only loopback's
};

}  // namespace ocelli
