#pragma once

#include <functional>
#include <future>
#include <mutex>
#include <stop_token>

#include "pipeline/capacity/costs.h"
#include "vision/device.h"

namespace ocelli {

// What is known of the driver's limit on a device's decoders. Any thread may call it.
class DecoderLimit {
 public:
  // `found` gets the result of a search, on the search's own thread.
  DecoderLimit(Device& device, SessionLimit known, std::function<void(int)> found);
  ~DecoderLimit();

  // Starts a search in the background, for at most `time`, unless the limit is known or one was started.
  void search(Seconds time);
  bool searching() const;
  void wait() const;

  // Takes in the device's refusals, and the decoders that it has open.
  SessionLimit update();

 private:
  void run(Seconds time);

  Device& device_;
  std::function<void(int)> found_;
  std::stop_source stop_;

  mutable std::mutex mutex_;  // guards what follows; nothing is locked under it
  SessionLimit whole_;        // stated or searched for, so with no other process holding decoders
  SessionLimit now_;
  int refused_at_ = 0;
  std::shared_future<void> search_;
};

}  // namespace ocelli
