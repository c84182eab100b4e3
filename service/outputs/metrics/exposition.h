#pragma once

#include <span>

#include "service/model/backend.h"
#include "service/outputs/metrics/scrape.h"

namespace ocelli {

// The metrics of its storage, devices and cameras, with the capacity for each profile. They are read now, so
// a camera's series go with it.
void add_backend_metrics(Scrape& scrape, Backend& backend, std::span<const StreamInfo> profiles);

}  // namespace ocelli
