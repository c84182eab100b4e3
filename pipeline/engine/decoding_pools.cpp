#include "pipeline/engine/decoding_pools.h"

#include "vision/host.h"

namespace ocelli {

// A thread that waits in the driver polls, at more cost than all the rest of decoding. So a few threads each
// keep many pictures in the engines, and ask for those that are ready. At 30,000 pictures a second, these
// last for the several milliseconds that each may take on a full host. With more, a camera of high priority
// would wait behind them.
WorkerPool hardware_decoding_pool(const DeviceInfo& device) {
  constexpr int pictures_per_thread = 32;
  return {"decode-hardware", device.decode_engines > 0 ? device.decode_engines + 1 : 0, pictures_per_thread};
}

// Beside a GPU, a few cameras in software can fill the cores. They yield to the threads that every camera
// needs, so that it is they who fall behind and are shed.
std::shared_ptr<WorkerPool> software_decoding_pool(const DeviceInfo& device, int own_threads) {
  const auto make = [&](int threads) {
    return std::make_shared<WorkerPool>("decode-software", threads, 1,
                                        device.kind == DeviceKind::cuda ? WorkerPool::idle : 0);
  };
  if (own_threads > 0) return make(own_threads);
  static std::mutex mutex;
  static std::weak_ptr<WorkerPool> shared;
  const std::lock_guard lock(mutex);
  std::shared_ptr<WorkerPool> pool = shared.lock();
  if (!pool) shared = pool = make(host_threads());
  return pool;
}

}  // namespace ocelli
