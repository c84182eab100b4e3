#pragma once

#include <memory>

#include "service/api/api.h"
#include "service/model/address.h"
#include "service/transport/access/access.h"

namespace ocelli {

// Serves an Api over gRPC, with reflection, and health checks that need no credentials. Any thread may call
// it.
class GrpcServer {
 public:
  // Throws `unavailable` if it cannot listen.
  GrpcServer(const Address& address, Api& api, const Access& access);
  // Gives calls in progress a moment, then cancels them.
  ~GrpcServer();

  const Address& address() const { return address_; }  // with the port that it got
  void stop_being_healthy();

 private:
  struct Impl;
  Address address_;
  std::unique_ptr<Impl> impl_;
};

}  // namespace ocelli
