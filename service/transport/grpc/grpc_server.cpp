#include "service/transport/grpc/grpc_server.h"

#include <absl/strings/str_replace.h>
#include <grpcpp/ext/proto_server_reflection_plugin.h>
#include <grpcpp/health_check_service_interface.h>
#include <grpcpp/impl/service_type.h>
#include <grpcpp/server.h>
#include <grpcpp/server_builder.h>
#include <grpcpp/server_context.h>
#include <grpcpp/support/method_handler.h>
#include <grpcpp/support/sync_stream.h>

#include <list>
#include <map>
#include <mutex>

#include "service/model/error_status.h"
#include "service/transport/access/authorized_call.h"
#include "service/transport/access/socket_owner.h"
#include "service/transport/access/tls.h"
#include "service/transport/grpc/channel.h"
#include "service/transport/grpc/server_credentials.h"
#include "service/transport/grpc/wire.h"
#include "vision/error.h"

namespace ocelli {
namespace {

using Bytes = grpc::ByteBuffer;
using Context = grpc::ServerContext;

constexpr int ping_interval_ms = 30'000;
constexpr int shortest_client_ping_ms = 50;
constexpr int handshake_limit_ms = 10'000;
constexpr int idle_limit_ms = 300'000;
constexpr std::chrono::seconds shutdown_grace(1);

void read_bytes(const Bytes& bytes, Message& message) {
  grpc::Slice slice;
  if (!bytes.DumpToSingleSlice(&slice).ok() ||
      !message.ParseFromArray(slice.begin(), static_cast<int>(slice.size()))) {
    throw Error(ErrorCode::invalid_argument, "the request is not a valid " + message.GetTypeName());
  }
}

Credentials credentials_of(const Context& context, const Address& listener) {
  const auto& metadata = context.client_metadata();
  // Over TLS a browser speaks HTTP/2, and would lend any page its client certificate. It sends this header
  // with every POST.
  if (metadata.contains("origin")) {
    throw Error(ErrorCode::permission_denied, "a web page may not call the gRPC port");
  }
  const auto peer =
      absl::StrReplaceAll(context.peer(), {{"ipv4:", ""}, {"ipv6:", ""}, {"%5B", "["}, {"%5D", "]"}});
  Credentials credentials{.peer = "grpc " + peer, .owner = [peer, &listener] {
                            return connection_owner(Address::parse(peer, "the peer"), listener);
                          }};
  if (const auto found = metadata.find("authorization"); found != metadata.end()) {
    credentials.authorization.assign(found->second.data(), found->second.size());
  }
  if (const auto tls = context.auth_context()) {
    for (const auto& pem : tls->FindPropertyValues(GRPC_X509_PEM_CERT_PROPERTY_NAME)) {
      credentials.certificate_name = common_name({pem.data(), pem.size()});
    }
  }
  return credentials;
}

// One service of services.proto. It registers its methods as generated code does, but from their descriptors.
class Endpoint final : public grpc::Service {
 public:
  Endpoint(Api& api, const Access& access, const Address& listener)
      : api_(api), access_(access), listener_(listener) {}

  void add(const Method& method) {
    using grpc::internal::RpcMethod;
    using grpc::internal::RpcServiceMethod;
    const char* const path = paths_.emplace_back(path_of(method)).c_str();
    if (method.server_streaming()) {
      const auto stream = [&method](Endpoint* self, Context* context, const Bytes* request,
                                    grpc::ServerWriter<Bytes>* writer) {
        return self->call(method, *context, *request,
                          {.send = [&](const Message& reply) { return writer->Write(to_bytes(reply)); },
                           .subscribed = [&] { writer->SendInitialMetadata(); }});
      };
      AddMethod(new RpcServiceMethod(
          path, RpcMethod::SERVER_STREAMING,
          new grpc::internal::ServerStreamingHandler<Endpoint, Bytes, Bytes>(stream, this)));
    } else {
      const auto once = [&method](Endpoint* self, Context* context, const Bytes* request, Bytes* bytes) {
        const auto keep = [&](const Message& reply) {
          *bytes = to_bytes(reply);
          return true;
        };
        return self->call(method, *context, *request, {keep});
      };
      AddMethod(
          new RpcServiceMethod(path, RpcMethod::NORMAL_RPC,
                               new grpc::internal::RpcMethodHandler<Endpoint, Bytes, Bytes>(once, this)));
    }
  }

 private:
  grpc::Status call(const Method& method, const Context& context, const Bytes& bytes,
                    ReplyStream<Message> replies) const {
    replies.gone = [&] { return context.IsCancelled(); };
    try {
      AuthorizedCall(access_, method, credentials_of(context, listener_))
          .run(api_, [&](Message& request) { read_bytes(bytes, request); }, replies);
      return grpc::Status::OK;
    } catch (const std::exception& failure) {
      const auto status = to_rpc_status(failure);
      return {static_cast<grpc::StatusCode>(status.code()), status.message(), status.SerializeAsString()};
    }
  }

  Api& api_;
  const Access& access_;
  const Address& listener_;
  std::list<std::string> paths_;  // gRPC keeps pointers to them
};

void enable_standard_services() {
  quieten_grpc();
  grpc::EnableDefaultHealthCheckService(true);
  grpc::reflection::InitProtoReflectionServerBuilderPlugin();
}

}  // namespace

struct GrpcServer::Impl {
  Impl(Api& api, const Access& access, const Address& listener) : credentials(server_credentials(access)) {
    for (const Method* method : methods()) {
      endpoints.try_emplace(method->service()->full_name(), api, access, listener).first->second.add(*method);
    }
  }

  std::shared_ptr<grpc::ServerCredentials> credentials;
  std::map<std::string, Endpoint> endpoints;
  std::unique_ptr<grpc::Server> server;
};

GrpcServer::GrpcServer(const Address& address, Api& api, const Access& access)
    : address_(address), impl_(std::make_unique<Impl>(api, access, address_)) {
  static std::once_flag once;
  std::call_once(once, enable_standard_services);

  grpc::ServerBuilder builder;
  // By default a second process would share the port silently.
  builder.AddChannelArgument(GRPC_ARG_ALLOW_REUSEPORT, 0);
  // Ends the stream of a subscriber that vanished without closing its connection.
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_TIME_MS, ping_interval_ms);
  builder.AddChannelArgument(GRPC_ARG_HTTP2_MAX_PINGS_WITHOUT_DATA, 0);
  // By default gRPC hangs up on a client that pings a quiet stream more often than every five minutes.
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_PERMIT_WITHOUT_CALLS, 1);
  builder.AddChannelArgument(GRPC_ARG_HTTP2_MIN_RECV_PING_INTERVAL_WITHOUT_DATA_MS, shortest_client_ping_ms);
  builder.AddChannelArgument(GRPC_ARG_SERVER_HANDSHAKE_TIMEOUT_MS, handshake_limit_ms);
  builder.AddChannelArgument(GRPC_ARG_MAX_CONNECTION_IDLE_MS, idle_limit_ms);
  builder.SetMaxReceiveMessageSize(max_request_bytes);
  // gRPC would expand a compressed request, up to a thousandfold, before checking its size or its caller.
  for (const auto algorithm : {GRPC_COMPRESS_DEFLATE, GRPC_COMPRESS_GZIP}) {
    builder.SetCompressionAlgorithmSupportStatus(algorithm, false);
  }
  builder.AddListeningPort(address.text(), impl_->credentials, &address_.port);
  for (auto& [name, endpoint] : impl_->endpoints) builder.RegisterService(&endpoint);
  impl_->server = builder.BuildAndStart();
  if (!impl_->server) {
    require_free(address, "gRPC");
    throw Error(ErrorCode::unavailable, "cannot listen on " + address.text() + " for gRPC");
  }
  for (const auto& [name, endpoint] : impl_->endpoints) {
    impl_->server->GetHealthCheckService()->SetServingStatus(name, true);
  }
}

GrpcServer::~GrpcServer() {
  impl_->server->Shutdown(std::chrono::system_clock::now() + shutdown_grace);
}

void GrpcServer::stop_being_healthy() {
  impl_->server->GetHealthCheckService()->SetServingStatus(false);
}

}  // namespace ocelli
