#pragma once

#include <memory>

#include "service/outputs/sinks/receiver.h"
#include "service/outputs/sinks/sink_options.h"

namespace ocelli {

// One POST a notice, which any 2xx acknowledges. It follows no redirect and uses no proxy, so that nothing
// leaves for an address that was not checked. No failure quotes the URL.
std::unique_ptr<Receiver> open_webhook(const WebhookOptions& options);

}  // namespace ocelli
