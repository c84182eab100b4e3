#pragma once

#include <functional>

#include "service/api/methods.h"
#include "service/transport/access/access.h"

namespace ocelli {

// The only way from a transport to an Api: it checks the caller's role, and records changes. Any thread may
// call it.
class Gate {
 public:
  using Message = Method::Message;

  Gate(Api& api, const Access& access) : api_(api), access_(access) {}

  const Access& access() const { return access_; }

  // Throws `unauthenticated` or `permission_denied`.
  Caller admit(const Credentials& credentials, Role needed, std::string_view call) const;

  // The request is read only once its caller is admitted. A stream fails when they no longer would be.
  void call(const Method& method, const Credentials& credentials,
            const std::function<void(Message&)>& read_request, Subscriber<Message>& replies) const;

 private:
  Api& api_;
  const Access& access_;
};

}  // namespace ocelli
