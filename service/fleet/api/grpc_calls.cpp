#include "service/fleet/api/grpc_calls.h"

#include <grpcpp/completion_queue.h>
#include <grpcpp/generic/generic_stub.h>

#include <deque>

#include "service/api/methods.h"
#include "service/transport/grpc/channel.h"
#include "service/transport/grpc/status.h"

namespace ocelli::fleet {
namespace {

// What a worker may send on a stream that is not being read. Left to itself, gRPC lets that grow to
// megabytes.
constexpr int stream_window_bytes = 16 << 10;

std::chrono::system_clock::time_point after(Seconds span) {
  return std::chrono::system_clock::now() + std::chrono::duration_cast<std::chrono::microseconds>(span);
}

std::string to_string(const grpc::ByteBuffer& bytes) {
  grpc::Slice slice;
  return bytes.DumpToSingleSlice(&slice).ok() ? std::string(slice.begin(), slice.end()) : std::string();
}

// It always has exactly one operation in the queue, with its own address as the tag.
struct Call {
  enum class Stage { starting, writing, opening, reading, finishing };

  std::string worker;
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
  explicit GrpcCalls(Switchboard switchboard) : switchboard_(std::move(switchboard)) {}

  ~GrpcCalls() override {
    for (const auto& entry : calls_) entry.second->context.TryCancel();
    queue_.Shutdown();
    void* tag = nullptr;
    for (bool ok = false; queue_.Next(&tag, &ok);) continue;
  }

  void start(const std::string& worker, std::string_view method, const google::protobuf::Message& request,
             Seconds limit) override {
    cancel(worker);
    auto call = std::make_unique<Call>();
    call->channel = switchboard_.channel(worker);
    if (!call->channel) return unconnected_.push_back(worker);
    const auto& descriptor = *find_method(method)->descriptor;
    call->worker = worker;
    call->streams = descriptor.server_streaming();
    const grpc::Slice slice(request.SerializeAsString());
    call->bytes = grpc::ByteBuffer(&slice, 1);
    call->channel->authorize(call->context);
    if (limit > Seconds(0)) call->context.set_deadline(after(limit));
    // On the wire, a single call is a stream of one message each way.
    call->stream =
        grpc::GenericStub(call->channel->get())
            .PrepareCall(&call->context, "/" + descriptor.service()->full_name() + "/" + descriptor.name(),
                         &queue_);
    Call* const tag = call.get();
    call->stream->StartCall(tag);
    current_[worker] = tag;
    calls_[tag] = std::move(call);
  }

  void cancel(const std::string& worker) override {
    std::erase(unconnected_, worker);
    if (const auto entry = current_.extract(worker)) {
      entry.mapped()->cancelled = true;
      entry.mapped()->context.TryCancel();
    }
  }

  std::optional<Arrival> next(Seconds limit) override {
    if (!unconnected_.empty()) {
      Arrival end{.worker = unconnected_.front(), .failure = no_answer(unconnected_.front())};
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
        Arrival end{.worker = call.worker, .failure = failure_of(call)};
        current_.erase(call.worker);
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
      if (call.stage == Stage::opening) arrival = {call.worker, Arrival::Kind::opened};
      if (call.stage == Stage::reading) arrival = {call.worker, Arrival::Kind::reply, to_string(call.bytes)};
      call.stage = Stage::reading;
      call.stream->Read(&call.bytes, &call);
    }
    return arrival;
  }

  std::optional<Error> failure_of(const Call& call) const {
    const grpc::Status& status = call.status;
    if (status.ok()) return std::nullopt;
    // Passed on as they are, these two would tell the controller's caller that their own token is bad.
    const bool unknown = status.error_code() == grpc::UNAUTHENTICATED;
    const bool refused = unknown || status.error_code() == grpc::PERMISSION_DENIED;
    const bool from_worker = !status.error_details().empty();
    if (unknown || !from_worker) switchboard_.broke(call.worker, *call.channel, status.error_message());
    if (refused) {
      return Error(ErrorCode::unavailable,
                   "worker " + call.worker + " refuses the controller's token: " + status.error_message());
    }
    return from_worker ? call.channel->to_error(status) : no_answer(call.worker);
  }

  Switchboard switchboard_;
  grpc::CompletionQueue queue_;
  std::map<void*, std::unique_ptr<Call>> calls_;  // cancelled ones too, until the queue gives them back
  std::map<std::string, Call*> current_;
  std::deque<std::string> unconnected_;  // workers whose calls have ended before they began
};

}  // namespace

std::shared_ptr<const Channel> open_channel(const std::string& address, const WorkerSecurity& security) {
  static std::once_flag once;
  std::call_once(once, quieten_grpc);
  grpc::ChannelArguments arguments;
  if (!security.server_name.empty()) arguments.SetSslTargetNameOverride(security.server_name);
  // Or a new channel would inherit the long wait of one that has failed often.
  arguments.SetInt(GRPC_ARG_USE_LOCAL_SUBCHANNEL_POOL, 1);
  arguments.SetInt(GRPC_ARG_HTTP2_BDP_PROBE, 0);
  arguments.SetInt(GRPC_ARG_HTTP2_STREAM_LOOKAHEAD_BYTES, stream_window_bytes);
  return std::make_shared<Channel>(Address::parse(address, "its address"), security.client, arguments);
}

std::unique_ptr<Calls> grpc_calls(Switchboard switchboard) {
  return std::make_unique<GrpcCalls>(std::move(switchboard));
}

}  // namespace ocelli::fleet
