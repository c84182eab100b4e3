#include "service/transport/access/authorized_call.h"

#include "ocelli/v1/system.pb.h"
#include "service/api/limited_api.h"
#include "service/model/error_status.h"
#include "service/transport/access/call_audit.h"
#include "vision/time.h"

namespace ocelli {
namespace {

constexpr std::chrono::seconds recheck_interval{1};

Role stated_role(const Method& method) {
  if (const auto role = required_role(method)) return *role;
  throw Error(ErrorCode::permission_denied, method.name() + " states no role, so nobody may call it");
}

bool only_validates(const Message& request) {
  const auto* field = request.GetDescriptor()->FindFieldByName("validate_only");
  return field != nullptr && request.GetReflection()->GetBool(request, field);
}

// An Api does not know who calls it.
v1::System with_caller(v1::System system, const Caller& caller) {
  system.set_caller(caller.name);
  system.set_role(caller.role == Role::admin ? v1::System::ADMIN : v1::System::VIEWER);
  return system;
}

}  // namespace

AuthorizedCall::AuthorizedCall(const Access& access, const Method& method, Credentials credentials)
    : access_(access),
      method_(method),
      credentials_(std::move(credentials)),
      needed_(stated_role(method)),
      caller_(access.admit(credentials_, needed_, method.name())) {}

void AuthorizedCall::run(Api& api, const std::function<void(Message&)>& read_request,
                         const ReplyStream<Message>& replies) const {
  const auto request = new_message(method_.input_type());
  read_request(*request);

  auto checked = Instant::clock::now();
  const auto recheck = [&] {
    if (!method_.server_streaming() || Instant::clock::now() < checked + recheck_interval) return;
    checked = Instant::clock::now();
    if (access_.admit(credentials_, needed_, method_.name()).scope != caller_.scope)
      throw Error(ErrorCode::permission_denied,
                  "the cameras that you are limited to have changed; call again");
  };
  const auto send = [&](const Message& reply) {
    recheck();
    const auto* system = dynamic_cast<const v1::System*>(&reply);
    return system != nullptr ? replies.send(with_caller(*system, caller_)) : replies.send(reply);
  };
  const auto gone = [&] {
    if (replies.gone()) return true;
    recheck();
    return false;
  };
  const auto record = [&](std::string_view outcome) {
    if (needed_ != Role::admin || only_validates(*request)) return;
    audit_call(method_.name(), caller_, credentials_, outcome, describe_change(*request));
  };
  try {
    std::optional<LimitedApi> limited;
    (caller_.scope.limited() ? limited.emplace(api, caller_.scope) : api)
        .invoke(*request, {send, gone, replies.subscribed});
  } catch (const std::exception& failure) {
    record(canonical_code(failure).name);
    throw;
  }
  record("OK");
}

}  // namespace ocelli
