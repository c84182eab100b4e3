#include "service/transport/grpc/grpc_client.h"

#include "service/transport/grpc/calls.h"
#include "service/transport/grpc/channel.h"

namespace ocelli {
namespace {

constexpr Seconds call_timeout{60};
constexpr Seconds look_interval{0.1};  // at whether the receiver has gone

class GrpcClient final : public Api {
 public:
  GrpcClient(const Address& server, const ClientSecurity& security)
      : server_(server.text()), channel_(std::make_shared<Channel>(server, security)) {}

  void invoke(const Message& request, const ReplyStream<Message>& replies) override {
    using Kind = Calls::Arrival::Kind;
    const Method& method = method_of(request);
    const auto reply = new_message(method.output_type());
    const auto calls = grpc_calls({[&](const std::string& /*server*/) { return channel_; },
                                   [](const std::string& /*server*/, const Channel& channel,
                                      const grpc::Status& status) { return channel.to_error(status); }});
    calls->start(server_, request, method.server_streaming() ? Seconds(0) : call_timeout);
    while (!replies.gone()) {
      const auto arrival = calls->next(look_interval);
      if (!arrival) continue;
      if (arrival->failure) throw Error(*arrival->failure);
      if (arrival->kind == Kind::end) return;
      if (arrival->kind == Kind::opened) {
        replies.subscribed();
      } else if (!reply->ParseFromString(arrival->reply)) {
        throw Error(ErrorCode::internal, "the reply from " + server_ + " is not a " + reply->GetTypeName());
      } else if (!replies.send(*reply)) {
        return;
      }
    }
  }

 private:
  std::string server_;
  std::shared_ptr<const Channel> channel_;
};

}  // namespace

std::unique_ptr<Api> connect(const Address& server, const ClientSecurity& security) {
  return std::make_unique<GrpcClient>(server, security);
}

}  // namespace ocelli
