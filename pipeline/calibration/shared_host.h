#pragma once

#include <map>
#include <mutex>

#include "pipeline/calibration/predicted_load.h"

namespace ocelli {

// One device's cameras, as they load the host.
struct HostLoad {
  int streaming_cameras = 0;
  PredictedLoad predicted;  // as calibrated, but for its `software_cores`
  Amounts committed;        // as corrected
  bool probing = false;     // for the limit on decoders
  double look_cores = 0;    // in the latest window
};

// Where the estimators of one process tell each other of their load, since only the whole process's use of
// the host can be measured. Any thread may call it.
class SharedHost {
 public:
  // `device` is only a key.
  void post(const void* device, const HostLoad& load);
  void withdraw(const void* device);
  // Their sum, of the host's resources alone.
  HostLoad others(const void* device) const;

  // The process's use with no camera, which grows with each device that is opened.
  void set_idle(const Amounts& idle);
  Amounts idle() const;

 private:
  mutable std::mutex mutex_;  // nothing is locked under it
  std::map<const void*, HostLoad> loads_;
  Amounts idle_;
};

}  // namespace ocelli
