#pragma once

#include <string_view>

// The audit log: lines of the service's log that are written at any log level. Any thread may call these.
namespace ocelli {

void audit(std::string_view line);

// `loss` comes from privacy_loss(). Nothing is written if it is empty.
void audit_privacy(std::string_view loss);

}  // namespace ocelli
