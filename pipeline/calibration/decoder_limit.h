#pragma once

#include <condition_variable>
#include <functional>
#include <future>
#include <mutex>
#include <stop_token>

#include "pipeline/resources/costs.h"
#include "vision/device.h"

namespace ocelli {

// What is known of the driver's limit on decoders once `open` of them have been seen together, and the driver
// has, or has not, refused one more.
SessionLimit learn_session_limit(SessionLimit known, int open, bool refused);

// What is known of the driver's limit on a device's decoders. Any thread may call it.
class DecoderLimit {
 public:
  // `stated` is the operator's limit, or 0. It replaces the one that is `known`, and is never exceeded.
  // `found` gets the result of a search, on the search's own thread.
  DecoderLimit(Device& device, int stated, SessionLimit known, std::function<void(int)> found);
  ~DecoderLimit();

  // Every step of a search holds up all streams, which the decoders make up for only with time to spare.
  static constexpr double most_load_to_search = 0.5;
  // Only once cameras hold most of the decoders that are assumed, which leaves a search few steps.
  static bool worth_searching(int decoders, double load) {
    return 4 * decoders >= 3 * assumed_decoder_limit && load <= most_load_to_search;
  }
  // How long streams get to catch up after a step that `took` this long, while they keep the decoders this
  // busy.
  static Seconds rest_after(Seconds took, double load);

  // Starts a search in the background, for at most `time`, unless the limit is known or one was started.
  void search(Seconds time);
  bool searching() const;
  void wait() const;
  // The share of the decoders' time that streams need. A search slows down for it, or ends.
  void set_load(double load);

  // Takes in the device's refusals, and the decoders that it has open.
  SessionLimit update();

 private:
  void run(Seconds time);
  void rest(Seconds took);

  Device& device_;
  const int stated_;
  std::function<void(int)> found_;
  std::stop_source stop_;

  mutable std::mutex mutex_;  // guards what follows; nothing is locked under it
  SessionLimit whole_;        // stated or searched for, so with no other process holding decoders
  SessionLimit now_;
  int refused_at_ = 0;
  double load_ = 0;
  std::condition_variable load_changed_;
  std::shared_future<void> search_;
};

}  // namespace ocelli
