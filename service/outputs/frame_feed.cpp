#include "service/outputs/frame_feed.h"

#include <utility>

namespace ocelli {

FrameFeed::Subscription::Subscription(FrameFeed& feed, std::set<std::string> cameras)
    : feed_(feed), cameras_(std::move(cameras)) {
  const std::lock_guard lock(feed_.mutex_);
  feed_.subscriptions_.push_back(this);
}

FrameFeed::Subscription::~Subscription() {
  const std::lock_guard lock(feed_.mutex_);
  std::erase(feed_.subscriptions_, this);
}

std::optional<FedFrame> FrameFeed::Subscription::next(std::chrono::milliseconds limit) {
  std::unique_lock lock(feed_.mutex_);
  if (!arrived_.wait_for(lock, limit, [&] { return !queue_.empty(); })) return std::nullopt;
  FedFrame frame = std::move(queue_.front());
  queue_.pop_front();
  frame.missed = std::exchange(missed_, 0);
  return frame;
}

void FrameFeed::publish(const std::string& camera, const FrameReport& report) {
  const std::lock_guard lock(mutex_);
  for (Subscription* subscription : subscriptions_) {
    if (!subscription->cameras_.empty() && !subscription->cameras_.contains(camera)) continue;
    auto& queue = subscription->queue_;
    if (queue.size() >= depth) {
      queue.pop_front();
      ++subscription->missed_;
      ++missed_;
    }
    queue.push_back({camera, report});
    queue.back().report.result.pictures.reset();
    subscription->arrived_.notify_one();
  }
}

std::uint64_t FrameFeed::missed() const {
  const std::lock_guard lock(mutex_);
  return missed_;
}

}  // namespace ocelli
