#pragma once

#include "ocelli/v1/config.pb.h"
#include "service/model/address.h"
#include "service/transport/access/access_options.h"

namespace ocelli {

// Checks that the settings fit together, that their files can be used, and that neither address is open to a
// network without `insecure`. Throws InvalidSetting.
AccessOptions to_access_options(const v1::Config& config, const Address& grpc, const Address& http);

}  // namespace ocelli
