#pragma once

#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <deque>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "pipeline/scene/frame_report.h"

namespace ocelli {

struct FedFrame {
  std::string camera;
  FrameReport report;       // without pictures
  std::int64_t missed = 0;  // frames thrown away just before this one
};

// Hands every analysed frame to its subscribers, each through its own bounded queue, and never waits for one.
// Any thread may call it.
class FrameFeed {
 public:
  static constexpr std::size_t depth = 4096;  // of each queue

  // Must not outlive its feed.
  class Subscription {
   public:
    // No cameras means all of them.
    Subscription(FrameFeed& feed, std::set<std::string> cameras);
    ~Subscription();
    Subscription(const Subscription&) = delete;
    Subscription& operator=(const Subscription&) = delete;

    // Empty if none came in time.
    std::optional<FedFrame> next(std::chrono::milliseconds limit);

   private:
    friend class FrameFeed;

    FrameFeed& feed_;
    std::set<std::string> cameras_;
    // Under the feed's mutex.
    std::condition_variable arrived_;
    std::deque<FedFrame> queue_;
    std::int64_t missed_ = 0;
  };

  void publish(const std::string& camera, const FrameReport& report);
  // Frames thrown away for slow subscribers, ever.
  std::uint64_t missed() const;

 private:
  mutable std::mutex mutex_;
  std::vector<Subscription*> subscriptions_;
  std::uint64_t missed_ = 0;
};

}  // namespace ocelli
