#include "pipeline/engine/source_stage.h"

#include <utility>

namespace ocelli {

void SourceStage::open(const SourceOpener& opener) {
  std::unique_ptr<Capture> capture = opener(*this);
  const std::lock_guard lock(mutex_);
  capture_.swap(capture);
}

void SourceStage::close() {
  std::unique_ptr<Capture> ending;  // after the lock, which a call in progress takes
  const std::lock_guard lock(mutex_);
  capture_.swap(ending);
}

void SourceStage::request_keyframe() {
  const std::lock_guard lock(mutex_);
  if (capture_) capture_->request_keyframe();
}

void SourceStage::keep(Seconds length) {
  const std::lock_guard lock(mutex_);
  history_.set_length(length);
}

std::vector<AccessUnit> SourceStage::history() const {
  const std::lock_guard lock(mutex_);
  return history_.units();
}

void SourceStage::on_state(CameraState state, const std::string& reason) {
  if (state == CameraState::streaming) {
    const std::lock_guard lock(mutex_);
    history_.mark_break();
  }
  next_.on_state(state, reason);
}

void SourceStage::on_access_unit(AccessUnit unit) {
  {
    const std::lock_guard lock(mutex_);
    history_.add(unit);
  }
  next_.on_access_unit(std::move(unit));
}

}  // namespace ocelli
