#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "ocelli/v1/config.pb.h"
#include "service/model/address.h"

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

// Checks that the settings fit together, that their files can be used, and that neither address is open to a
// network without `insecure`. Throws InvalidSetting.
AccessOptions to_access_options(const v1::Config& config, const Address& grpc, const Address& http);

}  // namespace ocelli
