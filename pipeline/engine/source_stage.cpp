#include "pipeline/engine/source_stage.h"

#include <utility>

namespace ocelli {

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
