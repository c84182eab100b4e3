#pragma once

#include <future>
#include <list>
#include <string>

#include "pipeline/scene/frame_report.h"

namespace ocelli {

// Those who wait for one camera's next frame with pictures. One thread at a time.
class SnapshotRequests {
 public:
  static constexpr std::size_t max_waiting = 64;

  bool full() const { return waiting_.size() == max_waiting; }
  std::future<FrameReport> add(PictureRequest pictures);
  // What the next frame must bring back to serve them all.
  PictureRequest pictures() const;
  // Serves those that ask for no more than the frame `has`.
  void serve(const FrameReport& report, const PictureRequest& has);
  // Their futures throw `failed_precondition`.
  void fail(const std::string& reason);

 private:
  struct Request {
    PictureRequest pictures;
    std::promise<FrameReport> promise;
  };

  std::list<Request> waiting_;
};

}  // namespace ocelli
