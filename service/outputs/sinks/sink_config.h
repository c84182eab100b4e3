#pragma once

#include <vector>

#include "ocelli/v1/config.pb.h"
#include "service/outputs/sinks/sink_options.h"

// The sinks of a configuration, of every kind.
namespace ocelli {

// Reads the files that they name, to check them. Throws InvalidSetting, which never quotes a URL.
std::vector<SinkOptions> to_sink_options(const v1::Config& config,
                                         const std::shared_ptr<const NetworkPolicy>& networks);

// Leaves of a URL that may hold a secret only the scheme.
void hide_sink_urls(v1::Config& config);

}  // namespace ocelli
