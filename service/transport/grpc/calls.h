#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "service/api/methods.h"
#include "vision/error.h"
#include "vision/time.h"

namespace grpc {
class Status;
}

namespace ocelli {

class Channel;

// Calls under way, at most one to each server. They take no thread, and advance only within next(), so a
// caller that falls behind holds the servers back and buffers nothing. One thread uses it.
class Calls {
 public:
  struct Arrival {
    enum class Kind { opened, reply, end };  // only a stream is opened

    std::string server;
    Kind kind = Kind::end;
    std::string reply;             // serialised
    std::optional<Error> failure;  // of an end
  };

  virtual ~Calls() = default;

  // A limit of zero is none. It cancels the earlier call to that server.
  virtual void start(const std::string& server, const Message& request, Seconds limit) = 0;
  // Nothing more arrives of it.
  virtual void cancel(const std::string& server) = 0;
  virtual std::optional<Arrival> next(Seconds limit) = 0;
};

// What the names of servers stand for. Both are called on the thread that uses the calls.
struct Servers {
  // What it throws is the failure of the call.
  std::function<std::shared_ptr<const Channel>(const std::string& server)> channel;
  std::function<Error(const std::string& server, const Channel& channel, const grpc::Status& status)>
      to_error;
};

std::unique_ptr<Calls> grpc_calls(Servers servers);

}  // namespace ocelli
