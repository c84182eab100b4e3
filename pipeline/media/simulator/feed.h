#pragma once

#include <deque>
#include <memory>
#include <mutex>
#include <optional>

#include "pipeline/media/gst/owner.h"
#include "pipeline/media/simulator/lateness.h"
#include "pipeline/media/simulator/timeline.h"

namespace ocelli {

// Sends one simulated camera's units into an appsrc, for as long as it has clients.
//
// A camera runs by the clock whether it is watched or not. So that a client need not wait, it first gets the
// latest keyframe and what follows it, until the camera's next keyframe is due. One thread at a time.
class Feed {
 public:
  // `origin` is when the camera's slot 0 was due.
  Feed(gst::Owner<GstElement> source, std::shared_ptr<const Timeline> timeline, Instant origin,
       std::shared_ptr<Lateness> lateness);

  // Returns when send() is first due.
  Instant start(Instant now);
  // Returns when it is due again, or nothing once the clients have gone.
  std::optional<Instant> send(Instant now);

 private:
  // When each unit waiting in the appsrc was due. Shared with its streaming thread.
  struct Backlog {
    std::shared_ptr<Lateness> lateness;
    std::mutex mutex;  // taken before the lateness's
    std::deque<Instant> due;
  };

  void seek(Instant now);
  bool admit(Instant due, Instant now, bool keyframe);
  bool push(std::int64_t unit_slot, bool timed);

  const gst::Owner<GstElement> source_;
  const std::shared_ptr<const Timeline> timeline_;
  const Instant origin_;
  const std::shared_ptr<Backlog> backlog_ = std::make_shared<Backlog>();

  std::int64_t slot_ = 0;
  std::int64_t behind_ = 0;  // the unit sent is that of so many slots earlier
  MediaTime first_due_{};
  bool dropping_ = false;
};

}  // namespace ocelli
