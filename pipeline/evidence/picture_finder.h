#pragma once

#include <atomic>
#include <functional>
#include <list>
#include <mutex>
#include <optional>

#include "pipeline/base/periodic_task.h"
#include "pipeline/base/worker_pool.h"
#include "pipeline/evidence/event_moment.h"

namespace ocelli {

struct FoundPicture {
  Image image;  // with its privacy areas blanked; empty if there is none
  Colorimetry colorimetry;
  StreamRole role = StreamRole::analysed;
  // Of the main stream's: the framings that it may have, and whether it shows another view altogether.
  std::vector<Framing> framings;
  bool other_view = false;
  FrameReport report;  // whose boxes and tracks are of its moment
  std::string remark;  // why there is none, or what it falls short in
};

// Finds the best picture of each moment: the main stream's if that can be decoded in time, and otherwise the
// analysed stream's. Any thread may call it.
class PictureFinder {
 public:
  // Called on one of its threads, where it may take its time. It must not throw.
  using Handler = std::function<void(FoundPicture)>;

  // `niceness` is the decoders', as in WorkerPool.
  explicit PictureFinder(int decoders, int niceness = 0);
  // Whatever is still sought gets the picture that is at hand, or none.
  ~PictureFinder();

  void find(std::shared_ptr<const EventMoment> moment, Handler handler);
  // That its threads have spent on a core so far.
  Seconds cpu_time() { return finishers_.cpu_time() + pool_.value().cpu_time(); }

 private:
  class Job;

  void dispatch();
  void decode(const std::shared_ptr<Job>& job);
  void queue(std::shared_ptr<Job> job);

  const int decoders_;
  std::atomic<int> decoding_ = 0;
  std::mutex mutex_;  // taken last
  std::list<std::shared_ptr<Job>> newcomers_;
  std::list<std::shared_ptr<Job>> waiting_;  // the dispatcher's, oldest first

  WorkerPool finishers_{"pictures", 2};
  std::optional<WorkerPool> pool_;
  std::optional<PeriodicTask> dispatching_;
};

}  // namespace ocelli
