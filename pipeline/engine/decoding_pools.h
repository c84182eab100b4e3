#pragma once

#include <memory>

#include "pipeline/base/worker_pool.h"
#include "vision/device.h"

namespace ocelli {

// The threads that drive a device's hardware decoders; none if it has none.
WorkerPool hardware_decoding_pool(const DeviceInfo& device);

// Engines compete for the same cores, so unless `own_threads` is given they share one pool, and priorities
// hold across devices. The first to ask sets it up.
std::shared_ptr<WorkerPool> software_decoding_pool(const DeviceInfo& device, int own_threads);

}  // namespace ocelli
