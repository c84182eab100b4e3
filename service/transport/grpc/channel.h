#pragma once

#include <grpcpp/channel.h>
#include <grpcpp/client_context.h>
#include <grpcpp/support/channel_arguments.h>

#include <memory>
#include <string>

#include "service/model/address.h"
#include "service/transport/grpc/client_security.h"
#include "vision/error.h"

namespace ocelli {

// Sends gRPC's own log, which repeats failures in its internal terms, to the debug level.
void quieten_grpc();

// A client's way to a service, with its credentials. Any thread may call it.
class Channel {
 public:
  // Throws, naming the file, if credentials cannot be used. It connects at the first call.
  Channel(const Address& server, const ClientSecurity& security, grpc::ChannelArguments arguments = {});

  const std::shared_ptr<grpc::Channel>& get() const { return channel_; }
  void authorize(grpc::ClientContext& context) const;
  // The Error that the service sent, or for a failure of the transport one that says what to try.
  Error to_error(const grpc::Status& status) const;

 private:
  std::string unreachable(const std::string& detail) const;

  std::string server_;
  std::string token_;
  bool tls_;
  bool certified_;
  std::shared_ptr<grpc::Channel> channel_;
};

}  // namespace ocelli
