#pragma once

#include <condition_variable>
#include <map>
#include <memory>
#include <mutex>
#include <thread>

#include "pipeline/simulator/feed.h"

namespace ocelli {

// One thread that sends many feeds' access units when they are due. Any thread may call it.
class Pacer {
 public:
  // From now on only the pacer calls the feed, until it ends or is destroyed.
  void add(const std::shared_ptr<SimulatedFeed>& feed);
  int feeds() const;
  pthread_t thread() { return thread_.native_handle(); }

 private:
  void run(const std::stop_token& stop);

  mutable std::mutex mutex_;  // never held while a feed sends
  std::condition_variable_any added_;
  std::multimap<Instant, std::weak_ptr<SimulatedFeed>> queue_;
  int feeds_ = 0;
  std::jthread thread_{[this](const std::stop_token& stop) { run(stop); }};
};

}  // namespace ocelli
