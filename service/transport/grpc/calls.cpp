#include "service/transport/grpc/calls.h"

#include <grpcpp/completion_queue.h>
#include <grpcpp/generic/generic_stub.h>

#include <list>
#include <map>

#include "service/transport/grpc/channel.h"
#include "service/transport/grpc/wire.h"

namespace ocelli {
namespace {

std::chrono::system_clock::time_point after(Seconds span) {
  return std::chrono::system_clock::now() + std::chrono::duration_cast<std::chrono::microseconds>(span);
}

// It always has exactly one operation in the queue, with its own address as the tag.
struct Call {
  enum class Stage { starting, writing, opening, reading, finishing };

  std::string server;
  std::shared_ptr<const Channel> channel;
  bool streams = false;
  bool cancelled = false;
  Stage stage = Stage::starting;
  grpc::ClientContext context;
  std::unique_ptr<grpc::GenericClientAsyncReaderWriter> stream;
  grpc::ByteBuffer bytes;  // the request, and then each reply
  grpc::Status status;
};

class GrpcCalls final : public Calls {
 public:
  explicit GrpcCalls(Servers servers) : servers_(std::move(servers)) {}

  ~GrpcCalls() override {
    for (const auto& entry : calls_) entry.second->context.TryCancel();
    queue_.Shutdown();
    void* tag = nullptr;
    for (bool ok = false; queue_.Next(&tag, &ok);) continue;
  }

  void start(const std::string& server, const Message& request, Seconds limit) override {
    cancel(server);
    auto call = std::make_unique<Call>();
    try {
      call->channel = servers_.channel(server);
    } catch (const Error& error) {
      return unconnected_.push_back({.server = server, .failure = error});
    }
    const Method& method = method_of(request);
    call->server = server;
    call->streams = method.server_streaming();
    call->bytes = to_bytes(request);
    call->channel->authorize(call->context);
    if (limit > Seconds(0)) call->context.set_deadline(after(limit));
    // On the wire, a single call is a stream of one message each way.
    call->stream =
        grpc::GenericStub(call->channel->get()).PrepareCall(&call->context, path_of(method), &queue_);
    Call* const tag = call.get();
    call->stream->StartCall(tag);
    current_[server] = tag;
    calls_[tag] = std::move(call);
  }

  void cancel(const std::string& server) override {
    unconnected_.remove_if([&](const Arrival& end) { return end.server == server; });
    if (const auto entry = current_.extract(server)) {
      entry.mapped()->cancelled = true;
      entry.mapped()->context.TryCancel();
    }
  }

  std::optional<Arrival> next(Seconds limit) override {
    if (!unconnected_.empty()) {
      Arrival end = std::move(unconnected_.front());
      unconnected_.pop_front();
      return end;
    }
    const auto deadline = after(limit);
    void* tag = nullptr;
    for (bool ok = false; queue_.AsyncNext(&tag, &ok, deadline) == grpc::CompletionQueue::GOT_EVENT;) {
      Call& call = *calls_.at(tag);
      if (call.cancelled) {
        calls_.erase(tag);
      } else if (call.stage == Call::Stage::finishing) {
        Arrival end{.server = call.server};
        if (!call.status.ok()) end.failure = servers_.to_error(call.server, *call.channel, call.status);
        current_.erase(call.server);
        calls_.erase(tag);
        return end;
      } else if (auto arrival = advance(call, ok)) {
        return arrival;
      }
    }
    return std::nullopt;
  }

 private:
  static std::optional<Arrival> advance(Call& call, bool ok) {
    using Stage = Call::Stage;
    std::optional<Arrival> arrival;
    if (!ok) {
      call.stage = Stage::finishing;
      call.stream->Finish(&call.status, &call);
    } else if (call.stage == Stage::starting) {
      call.stage = Stage::writing;
      call.stream->WriteLast(call.bytes, {}, &call);
    } else if (call.stage == Stage::writing && call.streams) {
      call.stage = Stage::opening;
      call.stream->ReadInitialMetadata(&call);
    } else {
      if (call.stage == Stage::opening) arrival = {call.server, Arrival::Kind::opened};
      if (call.stage == Stage::reading) arrival = {call.server, Arrival::Kind::reply, to_string(call.bytes)};
      call.stage = Stage::reading;
      call.stream->Read(&call.bytes, &call);
    }
    return arrival;
  }

  Servers servers_;
  grpc::CompletionQueue queue_;
  std::map<void*, std::unique_ptr<Call>> calls_;  // cancelled ones too, until the queue gives them back
  std::map<std::string, Call*> current_;
  std::list<Arrival> unconnected_;  // the ends of calls that never began
};

}  // namespace

std::unique_ptr<Calls> grpc_calls(Servers servers) {
  return std::make_unique<GrpcCalls>(std::move(servers));
}

}  // namespace ocelli
