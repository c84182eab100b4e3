#include "pipeline/base/failure_log.h"

#include <spdlog/spdlog.h>

namespace ocelli {

void FailureLog::failed(const std::string& cause, Instant now) {
  if (now >= period_end_) {
    period_end_ = now + period;
    causes_.clear();
  }
  if (causes_.size() == causes_per_period || !causes_.insert(cause).second) {
    ++unlogged_;
    return;
  }
  const std::int64_t unlogged = std::exchange(unlogged_, 0);
  spdlog::warn("{}: {}{}", failure_, cause,
               unlogged > 0 ? fmt::format(" (and {} more since the last warning)", unlogged) : "");
  warned_ = true;
}

void FailureLog::succeeded() {
  if (std::exchange(warned_, false)) spdlog::info("recovered from: {}", failure_);
}

}  // namespace ocelli
