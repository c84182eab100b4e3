#pragma once

#include <condition_variable>
#include <future>
#include <map>
#include <mutex>
#include <set>
#include <string>
#include <vector>

#include "ocelli/v1/camera.pb.h"
#include "pipeline/base/periodic_task.h"
#include "pipeline/scene/frame_report.h"

namespace ocelli {

class CameraReader;

// Small recent pictures of cameras. A picture makes a GPU's scheduler wait for its batch, so one thread
// fetches all that are due together, at most once a second, however many callers there are. Any thread may
// call it.
class ThumbnailCache {
 public:
  explicit ThumbnailCache(CameraReader& cameras);

  // Waits up to two seconds for those that are due. A camera with no picture is left out.
  v1::BatchGetThumbnailsResponse get(const std::set<std::string>& ids);

 private:
  struct Order {
    bool colour = false;
    std::int64_t pixels = 0;  // that colour costs
    std::string view;
  };
  struct Cached {
    std::string jpeg;
    UtcTime time;
    Instant taken;
    std::string view;  // what the camera was pointed at
    std::vector<Polygon> privacy;
  };
  struct Fetch {
    std::future<FrameReport> report;
    Order order;
  };

  void serve(const std::stop_token& stop);
  bool has_orders();
  std::map<std::string, Order> choose_round();
  void start_round();
  void collect();

  CameraReader& cameras_;
  std::map<std::string, Fetch> fetches_;  // only for `rounds_`, like the next
  Instant next_round_;

  std::mutex mutex_;  // never held while reading the cameras
  std::condition_variable collected_;
  std::map<std::string, Cached> cache_;
  std::map<std::string, Order> orders_;  // until the picture has come, or cannot
  int waiting_callers_ = 0;

  PeriodicTask rounds_;
};

}  // namespace ocelli
