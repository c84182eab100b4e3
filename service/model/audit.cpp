#include "service/model/audit.h"

#include <spdlog/spdlog.h>

namespace ocelli {

void audit(std::string_view line) {
  static const auto log = [] {
    auto copy = spdlog::default_logger()->clone("audit");
    copy->set_level(spdlog::level::info);
    return copy;
  }();
  log->info("audit: {}", line);
}

void audit_privacy(std::string_view loss) {
  if (!loss.empty()) audit(loss);
}

}  // namespace ocelli
