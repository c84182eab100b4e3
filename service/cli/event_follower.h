#pragma once

#include <functional>

#include "ocelli/v1/event.pb.h"
#include "service/cli/command.h"

namespace ocelli::cli {

// Shows every event once and in order until a stop is asked for. Once the service has answered, it is waited
// for whenever it goes away, and the stream goes on where it was.
void follow_events(const Client& client, v1::StreamEventsRequest request,
                   const std::function<void(const v1::Event&)>& show);

}  // namespace ocelli::cli
