#pragma once

#include <functional>
#include <memory>
#include <string>

#include "service/fleet/api/worker_links.h"

namespace ocelli {
class Channel;
}

namespace ocelli::fleet {

// Throws if the address or the credentials cannot be used. It connects at the first call.
std::shared_ptr<const Channel> open_channel(const std::string& address, const WorkerSecurity& security);

// Both are called on the thread that uses the calls.
struct Switchboard {
  std::function<std::shared_ptr<const Channel>(const std::string& worker)> channel;  // null if there is none
  // A call failed for want of a connection, or of good credentials.
  std::function<void(const std::string& worker, const Channel& channel, const std::string& why)> broke;
};

std::unique_ptr<Calls> grpc_calls(Switchboard switchboard);

}  // namespace ocelli::fleet
