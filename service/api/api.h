#pragma once

#include <functional>

#include "service/api/methods.h"
#include "vision/error.h"

namespace ocelli {

class CameraDirectory;

// Whether the caller has gone, so that a long call can stop.
using Cancelled = std::function<bool()>;

// Where the replies to one call go. All three are called on the thread that makes the call, and may throw.
template <typename Reply>
struct ReplyStream {
  std::function<bool(const Reply&)> send;  // may block; false ends the stream
  Cancelled gone = [] { return false; };
  // Only of a stream: the request was good, and nothing that happens from now on will go by unnoticed.
  std::function<void()> subscribed = [] {};
};

// The calls of services.proto, answered in this process or by another. The type of a request says which call
// it is. Failures are Errors. Any thread may call it.
class Api {
 public:
  virtual ~Api() = default;

  // A call that is no stream sends one reply. A stream returns when its receiver is gone, and throws
  // `unavailable` when the service stops.
  virtual void invoke(const Message& request, const ReplyStream<Message>& replies) = 0;
  // For callers who are limited to some cameras. One that has none serves no such caller.
  virtual CameraDirectory& directory() {
    throw Error(ErrorCode::permission_denied, "this service cannot limit a user to some cameras");
  }

  template <typename Reply>
  void stream(const Message& request, const ReplyStream<Reply>& replies) {
    const auto send = [&](const Message& reply) { return replies.send(dynamic_cast<const Reply&>(reply)); };
    invoke(request, {send, replies.gone, replies.subscribed});
  }

  template <typename Reply>
  Reply call(const Message& request) {
    Reply result;
    const auto keep = [&](const Reply& reply) {
      result = reply;
      return true;
    };
    stream<Reply>(request, {keep});
    return result;
  }
};

}  // namespace ocelli
