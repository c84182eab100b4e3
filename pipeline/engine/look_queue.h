#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "pipeline/engine/status.h"
#include "pipeline/scene/look_request.h"
#include "vision/frame_ring.h"

namespace ocelli {

// A scene's request, with all that it takes to serve it.
struct LookOrder {
  LookRequest request;
  FrameSlot pixels;
  std::shared_ptr<const BitPlane> hidden;  // as in LookJob
  int priority = 0;
  bool waits = false;  // its source does, so it is made at once and whole, whatever it holds
  // Called once, from any thread, with the regions that were looked at.
  std::function<void(std::vector<LookAnswer::Region>)> answer;
};

// Decides which of the cameras' looks are made, in which order, and which are missed. New tracks go first,
// then higher priorities, then the camera that was served longest ago. It reads no clock and calls nobody.
// One thread at a time.
class LookQueue {
 public:
  // A track should have its class within a second, so this leaves time to ask twice more.
  static constexpr std::chrono::milliseconds patience{300};
  // After so many requests for new tracks in a row, a camera's next one is an ordinary one. Rain on one lens
  // would otherwise take every look from the tracks of all other cameras.
  static constexpr int max_urgent_in_a_row = 4;

  struct Rank {
    bool routine = false;
    std::int64_t unimportance = 0;
    std::uint64_t last_turn = 0;
    std::uint64_t ticket = 0;

    auto operator<=>(const Rank&) const = default;
  };
  // What the queue keeps of one camera, which has one order at a time.
  struct Lane {
    LookCounters counters;
    std::uint64_t last_turn = 0;
    int urgent_in_a_row = 0;
    std::optional<Rank> waiting;
  };
  struct Entry {
    std::shared_ptr<Lane> lane;
    LookOrder order;
    Instant since;
    std::vector<LookAnswer::Region> regions;  // that it is given
    std::size_t unfinished = 0;               // of those
    bool failed = false;
  };
  // One region of an order that has been started.
  struct Look {
    std::shared_ptr<Entry> entry;
    std::size_t region = 0;

    LookJob job() const;
  };
  // Orders that are over. The caller answers each.
  using Ended = std::vector<std::shared_ptr<Entry>>;

  // How many bytes of frames it may hold, by Memory.
  explicit LookQueue(std::array<std::size_t, 2> room) : room_(room) {}

  // Where its frame would take too much of the ring, the last in line is missed, which may be this one.
  void add(const std::shared_ptr<Lane>& lane, LookOrder order, Instant now, Ended& ended);
  // Misses those that have waited too long.
  void expire(Instant now, Ended& ended);
  // Misses the last in line whose frame lies in this memory. False if there is none.
  bool miss_last(Memory memory, Ended& ended);
  // These two take back what has not been started, and count nothing.
  void withdraw(Lane& lane, Ended& ended);
  void withdraw_all(Ended& ended);

  // The next looks, up to `most`. Without `start_more`, only those of orders that have been started.
  std::vector<Look> take(std::size_t most, bool start_more, Instant now);
  // Without detections, the look failed, and its whole order is missed.
  void finish(const Look& look, std::optional<std::vector<Detection>> detections, Ended& ended);

  std::size_t waiting_looks() const { return waiting_looks_; }
  // When the order came that has waited longest.
  std::optional<Instant> oldest() const;
  // Whether looks are left of an order that has been started.
  bool unfinished() const { return !started_.empty(); }
  const LookCounters& counters() const { return counters_; }

 private:
  using Waiting = std::map<Rank, std::shared_ptr<Entry>>;

  std::shared_ptr<Entry> remove(Waiting::iterator place);
  void start(const std::shared_ptr<Entry>& entry, std::size_t regions);
  void start_first(Instant now);
  void count(Entry& entry);
  void end(std::shared_ptr<Entry> entry, Ended& ended);
  void miss(Waiting::iterator place, Ended& ended);

  const std::array<std::size_t, 2> room_;
  std::array<std::size_t, 2> held_{};
  Waiting waiting_;
  std::map<std::uint64_t, Waiting::iterator> by_ticket_;
  std::deque<Look> started_;
  std::size_t waiting_looks_ = 0;
  std::uint64_t tickets_ = 0;
  std::uint64_t turns_ = 0;
  LookCounters counters_;
};

}  // namespace ocelli
