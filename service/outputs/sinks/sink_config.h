#pragma once

#include <functional>
#include <memory>
#include <string>

#include "ocelli/v1/config.pb.h"
#include "service/outputs/sinks/sink_options.h"

// The `mqtt` and `webhooks` parts of a configuration.
namespace ocelli {

// Reads the files that they name, to check them. Throws InvalidSetting, which never quotes a URL.
SinkOptions to_sink_options(const v1::Config& config, const std::shared_ptr<const NetworkPolicy>& networks);

void for_each_sink_file(v1::Config& config, const std::function<void(std::string&)>& visit);

// Leaves of each webhook's URL only the scheme, since services put their secret in any other part.
void hide_webhook_urls(v1::Config& config);

}  // namespace ocelli
