#include "service/transport/access/gate.h"

#include <fmt/core.h>

#include <chrono>
#include <mutex>

#include "service/model/audit.h"
#include "service/model/error_status.h"
#include "service/model/text.h"

namespace ocelli {
namespace {

using Message = Gate::Message;

// Passes replies on for as long as their caller is still admitted.
class Escort final : public Subscriber<Message> {
 public:
  Escort(Subscriber<Message>& to, Caller caller, std::function<void()> readmit)
      : to_(to), caller_(std::move(caller)), readmit_(std::move(readmit)) {}

  void subscribed() override { to_.subscribed(); }
  bool gone() override { return to_.gone() || refused(); }

  bool send(const Message& reply) override {
    const auto* system = dynamic_cast<const v1::System*>(&reply);
    if (system == nullptr) return !refused() && to_.send(reply);
    // An Api does not know who calls it.
    auto whole = *system;
    whole.set_caller(caller_.name);
    whole.set_role(caller_.role == Role::admin ? v1::System::ADMIN : v1::System::VIEWER);
    return to_.send(whole);
  }

  void throw_if_refused() const {
    if (refusal_) std::rethrow_exception(refusal_);
  }

 private:
  using Clock = std::chrono::steady_clock;
  static constexpr std::chrono::seconds check_interval{1};

  bool refused() {
    const std::lock_guard lock(mutex_);
    if (!readmit_ || refusal_ || Clock::now() < checked_ + check_interval) return refusal_ != nullptr;
    checked_ = Clock::now();
    try {
      readmit_();
    } catch (const Error&) {
      refusal_ = std::current_exception();
    }
    return refusal_ != nullptr;
  }

  Subscriber<Message>& to_;
  Caller caller_;
  std::function<void()> readmit_;  // empty where there is only one reply
  std::mutex mutex_;               // guards what follows, as an Api may call gone() from a second thread
  Clock::time_point checked_ = Clock::now();
  std::exception_ptr refusal_;
};

bool only_validates(const Message& request) {
  const auto* field = request.GetDescriptor()->FindFieldByName("validate_only");
  return field != nullptr && request.GetReflection()->GetBool(request, field);
}

}  // namespace

Caller Gate::admit(const Credentials& credentials, Role needed, std::string_view call) const {
  Caller caller;
  try {
    caller = access_.identify(credentials);
  } catch (const Error& error) {
    // Every browser first asks with nothing.
    if (!credentials.authorization.empty() || !credentials.certificate_name.empty()) {
      audit_stranger(call, credentials, error.what());
    }
    throw;
  }
  if (caller.role >= needed) return caller;
  audit_call(call, caller, credentials, "PERMISSION_DENIED", "");
  throw Error(ErrorCode::permission_denied,
              fmt::format("{} needs the admin role, and {} is a viewer", call, quote(caller.name)));
}

void Gate::call(const Method& method, const Credentials& credentials,
                const std::function<void(Message&)>& read_request, Subscriber<Message>& replies) const {
  const auto& name = method.descriptor->name();
  const auto caller = admit(credentials, method.role, name);
  const std::unique_ptr<Message> request(method.request->New());
  read_request(*request);

  std::function<void()> readmit;
  if (method.descriptor->server_streaming()) readmit = [&] { admit(credentials, method.role, name); };
  Escort escort(replies, caller, readmit);
  const auto record = [&](std::string_view outcome) {
    if (method.role == Role::admin && !only_validates(*request)) {
      audit_call(name, caller, credentials, outcome, describe_change(*request));
    }
  };
  try {
    method.invoke(api_, *request, escort);
  } catch (const std::exception& failure) {
    record(canonical_code(failure).name);
    throw;
  }
  record("OK");
  escort.throw_if_refused();
}

}  // namespace ocelli
