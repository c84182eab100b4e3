#pragma once

#include <string>
#include <vector>

#include "ocelli/v1/inventory.pb.h"
#include "service/model/flat_settings.h"
#include "service/tools/discovery/onvif_session.h"

namespace ocelli {

// The ONVIF device service of a HOST, HOST:PORT or URL. Throws invalid_argument.
Url service_at(const std::string& host);

// Asks the devices for their streams, side by side, and offers each view's main stream or its substream for
// analysis, and beside a substream the main one for evidence. One that fails has its problem in the report.
v1::DiscoveryReport describe_cameras(std::vector<Url> services, const Login& login, bool main_stream);

// Those that offer a stream, as a file for `cameras import` would list them.
std::vector<FlatSettings> importable(const v1::DiscoveryReport& report, const std::string& user);

}  // namespace ocelli
