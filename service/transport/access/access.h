#pragma once

#include <memory>
#include <string_view>

#include "service/transport/access/access_options.h"
#include "service/transport/access/caller.h"

namespace ocelli {

class ServerTls;

// Who may call the service, and under which names. It follows changes to its files within two seconds. Any
// thread may call it.
class Access {
 public:
  // Throws, naming the file, if one cannot be used.
  explicit Access(AccessOptions options);
  ~Access();

  // A token counts before a certificate. Throws `unauthenticated`.
  Caller identify(const Credentials& credentials) const;
  // As identify(), and throws `permission_denied` for a lesser role. Refusals of `call` go to the audit log.
  Caller admit(const Credentials& credentials, Role needed, std::string_view call) const;
  // Without them, metrics and reflection need no credentials.
  bool has_users() const { return !options_.users.empty(); }
  // Null without TLS.
  std::shared_ptr<const ServerTls> tls() const;
  // Whether a Host header names this service, rather than a site whose name was pointed at its address.
  bool is_own_host(std::string_view header) const;

 private:
  struct Impl;
  AccessOptions options_;
  std::unique_ptr<Impl> impl_;
};

}  // namespace ocelli
