#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <vector>

#include "pipeline/capture/capture.h"
#include "pipeline/media/access_unit_history.h"

namespace ocelli {

// Starts a capture that reports to this listener.
using SourceOpener = std::function<std::unique_ptr<Capture>(CaptureListener&)>;

// One live stream of a camera: its capture, and the access units kept for clips. It passes on all that it
// hears. One thread at a time opens and closes it; any may call the rest.
class SourceStage final : private CaptureListener {
 public:
  explicit SourceStage(CaptureListener& next) : next_(next) {}

  void open(const SourceOpener& opener);
  // Waits for a call of `next` in progress, so hold no lock that it takes.
  void close();

  void request_keyframe();
  void keep(Seconds length);
  std::vector<AccessUnit> history() const;

 private:
  void on_state(CameraState state, const std::string& reason) override;
  void on_access_unit(AccessUnit unit) override;
  void on_damaged_access_unit() override { next_.on_damaged_access_unit(); }

  CaptureListener& next_;
  mutable std::mutex mutex_;  // for the next two; taken last
  AccessUnitHistory history_;
  std::unique_ptr<Capture> capture_;
};

}  // namespace ocelli
