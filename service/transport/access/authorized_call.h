#pragma once

#include "service/api/api.h"
#include "service/transport/access/access.h"

namespace ocelli {

// A call whose caller has the role that services.proto asks for. Apart from a signed link, it is the only way
// from a port to an Api, so no request is read before its caller is admitted, no caller sees beyond their
// cameras, and no change goes unrecorded.
class AuthorizedCall {
 public:
  // Throws `unauthenticated` or `permission_denied`. The latter is also for a call that states no role.
  AuthorizedCall(const Access& access, const Method& method, Credentials credentials);

  // A stream fails within a second or so of its caller losing the role, or being limited to other cameras.
  void run(Api& api, const std::function<void(Message&)>& read_request,
           const ReplyStream<Message>& replies) const;

 private:
  const Access& access_;
  const Method& method_;
  Credentials credentials_;
  Role needed_;
  Caller caller_;
};

}  // namespace ocelli
