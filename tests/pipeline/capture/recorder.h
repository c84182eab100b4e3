#pragma once

#include <mutex>
#include <string>
#include <vector>

#include "pipeline/capture/capture.h"
#include "tests/support/eventually.h"

namespace ocelli::testing {

// Keeps all that a capture reports.
class Recorder : public CaptureListener {
 public:
  struct Record {
    std::vector<CameraState> states;
    std::string reason;  // the latest
    std::vector<AccessUnit> units;
    int damaged = 0;
  };

  void on_state(CameraState state, const std::string& reason) override {
    const std::lock_guard lock(mutex_);
    record_.states.push_back(state);
    record_.reason = reason;
  }
  void on_access_unit(AccessUnit unit) override {
    const std::lock_guard lock(mutex_);
    record_.units.push_back(std::move(unit));
  }
  void on_damaged_access_unit() override {
    const std::lock_guard lock(mutex_);
    ++record_.damaged;
  }

  Record record() const {
    const std::lock_guard lock(mutex_);
    return record_;
  }

  // These return the record as it was when the wait ended, in success or not.
  Record await_units(std::size_t count) const {
    return await([&](const Record& r) { return r.units.size() >= count; });
  }
  Record await_states(std::size_t count) const {
    return await([&](const Record& r) { return r.states.size() >= count; });
  }

 private:
  template <typename Condition>
  Record await(Condition condition) const {
    Record latest;
    eventually([&] { return condition(latest = record()); });
    return latest;
  }

  mutable std::mutex mutex_;
  Record record_;
};

// Retries at once, and is too patient for a loaded machine to look like a stall.
inline const CaptureOptions patient_capture{
    .stall_timeout = Seconds(60), .first_retry = Seconds(0.05), .max_retry = Seconds(0.2)};

}  // namespace ocelli::testing
