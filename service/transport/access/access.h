#pragma once

#include <memory>
#include <optional>
#include <string_view>

#include "pipeline/base/periodic_task.h"
#include "service/transport/access/access_options.h"
#include "service/transport/access/caller.h"
#include "service/transport/access/reloaded.h"
#include "service/transport/access/users.h"

namespace ocelli {

// Who may call the service, and under which names. It follows changes to its files within two seconds. Any
// thread may call it.
class Access {
 public:
  // Throws, naming the file, if one cannot be used.
  explicit Access(AccessOptions options);

  // A token counts before a pass, and that before a certificate. Throws `unauthenticated`.
  Caller identify(const Credentials& credentials) const;
  // As identify(), and throws `permission_denied` for a lesser role. Refusals of `call` go to the audit log.
  Caller admit(const Credentials& credentials, Role needed, std::string_view call) const;
  // The cookie of a pass that stands in for the caller's token. Throws as admit(), and without a token.
  std::string issue_pass(const Credentials& credentials, std::string_view tab, UtcTime now) const;
  // Without them, metrics and reflection need no credentials.
  bool has_users() const { return !options_.users.empty(); }
  // Null without TLS.
  std::shared_ptr<const ServerTls> tls() const { return tls_ ? tls_->get() : nullptr; }
  // Whether a Host header names this service, rather than a site whose name was pointed at its address.
  bool is_own_host(std::string_view header) const;

 private:
  Caller identify_without_users(const Credentials& credentials) const;
  void open_token();

  AccessOptions options_;
  std::optional<Users> admin_;
  std::string token_place_;
  std::optional<Reloaded<Users>> users_;
  std::optional<Reloaded<ServerTls>> tls_;
  std::optional<PeriodicTask> reloader_;
};

}  // namespace ocelli
