#include "service/transport/http/json_api.h"

#include <fmt/core.h>
#include <google/protobuf/wrappers.pb.h>

#include "service/model/error_status.h"
#include "service/model/json.h"
#include "service/transport/access/gate.h"

namespace ocelli {
namespace {

using Message = Gate::Message;

class JsonReplies final : public Subscriber<Message> {
 public:
  explicit JsonReplies(const JsonExchange& exchange) : exchange_(exchange) {}

  void subscribed() override {
    if (!std::exchange(streaming_, true)) exchange_.begin_stream();
  }
  bool send(const Message& reply) override { return exchange_.send(to_json(reply, JsonLayout::one_line)); }
  bool gone() override { return exchange_.gone(); }
  bool streaming() const { return streaming_; }

 private:
  const JsonExchange& exchange_;
  bool streaming_ = false;
};

std::string json_value(const Message& message) {
  auto json = to_json(message, JsonLayout::one_line);
  json.pop_back();
  return json;
}

}  // namespace

void call_with_json(const Gate& gate, const Method& method, const Credentials& credentials,
                    const JsonExchange& exchange) {
  JsonReplies replies(exchange);
  try {
    gate.call(
        method, credentials, [&](Message& request) { read_json(exchange.read_body(), request); }, replies);
  } catch (const std::exception& failure) {
    if (!replies.streaming()) throw;
    exchange.send(error_json(failure, canonical_code(failure).http_status));
  }
}

std::string error_json(const std::exception& failure, int http_status) {
  const auto status = to_rpc_status(failure);
  google::protobuf::StringValue message;
  message.set_value(status.message());
  return fmt::format(R"({{"error":{{"code":{},"status":"{}","message":{},"details":[{}]}}}})"
                     "\n",
                     http_status, canonical_code(failure).name, json_value(message),
                     json_value(status.details(0)));
}

}  // namespace ocelli
