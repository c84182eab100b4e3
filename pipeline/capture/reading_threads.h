#pragma once

#include <exception>
#include <memory>
#include <span>
#include <vector>

#include "vision/time.h"

namespace ocelli {

// Is called by one of a few threads that all cameras share, so it must not block.
class SocketReader {
 public:
  static constexpr std::size_t scratch_bytes = 2 << 20;

  virtual ~SocketReader() = default;

  // Reads once, so that a flood delays no other camera. False if the descriptor is not to be read again.
  virtual bool read(int descriptor, std::span<char> scratch, Instant now) = 0;
  // Comes every few hundredths of a second.
  virtual void tick(Instant now) = 0;
  // Hears what those two throw. It is the last call.
  virtual void fail(const std::exception& error) = 0;
};

// Has a reader called for as long as it lives. Threads start as readers come, and end with their last. Any
// thread may make or destroy it, except from inside a reader's call.
class Reading {
 public:
  // A wake-up costs more than a small picture's packets do. So under load, `in_rounds` lets data gather for a
  // few milliseconds, which only a stream socket can do without loss.
  enum class Pace { in_rounds, at_once };

  // The descriptors outlive it. Throws `resource_exhausted`.
  Reading(SocketReader& reader, const std::vector<int>& descriptors, Pace pace);
  // Waits for a call in progress.
  ~Reading();
  Reading(const Reading&) = delete;
  Reading& operator=(const Reading&) = delete;

 private:
  class Thread;
  struct Registration;

  static std::shared_ptr<Thread> least_busy(Pace pace);

  const std::shared_ptr<Thread> thread_;
  const std::shared_ptr<Registration> registration_;
};

}  // namespace ocelli
