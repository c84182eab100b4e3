#pragma once

#include "service/outputs/sinks/sink_options.h"

namespace ocelli {

// Checks a receiver's filters, and leaves in `types` only those that can pass the others. `usual` stands in
// for types that were not given; empty is all. A filter that can never let an event through is refused, since
// nobody misses an alarm before it is too late. Throws InvalidSetting.
void settle_filters(DeliveryOptions& options, const std::vector<int>& usual = {});

}  // namespace ocelli
