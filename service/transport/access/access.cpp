#include "service/transport/access/access.h"

#include <unistd.h>

#include <algorithm>
#include <optional>

#include "pipeline/base/periodic_task.h"
#include "service/model/address.h"
#include "service/model/text.h"
#include "service/transport/access/admin_token.h"
#include "service/transport/access/call_audit.h"
#include "service/transport/access/hosts.h"
#include "service/transport/access/reloaded.h"
#include "service/transport/access/users.h"

namespace ocelli {
namespace {

constexpr std::chrono::milliseconds refresh_interval(500);

[[noreturn]] void refuse(const std::string& problem) {
  throw Error(ErrorCode::unauthenticated, problem);
}

std::shared_ptr<const Users> load_users(const std::vector<CredentialFile>& files, const Users* /*current*/) {
  const auto& file = files.front();
  auto users = std::make_shared<const Users>(file.text, file.path.string());
  for (const auto& mistake : users->mistakes()) spdlog::error("{}; that line admits nobody", mistake);
  spdlog::info("users in {}: {}", file.path.string(), users->size());
  using std::filesystem::perms;
  if (std::error_code error;
      (status(file.path, error).permissions() & (perms::others_read | perms::others_write)) != perms::none) {
    spdlog::warn("every user of this machine has access to {}; run 'chmod o-rw' on it", file.path.string());
  }
  return users;
}

std::shared_ptr<const ServerTls> load_tls(const std::vector<CredentialFile>& files,
                                          const ServerTls* current) {
  auto tls = std::make_shared<const ServerTls>(TlsFiles{files[0], files[1], files[2]});
  const auto path = files[0].path.string();
  if (!tls->expired()) {
    spdlog::info("the certificate in {} is valid until {}", path, tls->valid_until());
    return tls;
  }
  const auto problem = fmt::format("the certificate in {} expired on {}", path, tls->valid_until());
  if (current != nullptr && !current->expired()) throw Error(ErrorCode::invalid_argument, problem);
  // Refusing to start would leave the cameras unwatched as well.
  spdlog::error("{}", problem);
  return tls;
}

std::string_view bearer_token(std::string_view authorization) {
  constexpr std::string_view scheme = "bearer ";
  const auto start = authorization.find_first_not_of(' ', scheme.size());
  if (lower_case(authorization.substr(0, scheme.size())) != scheme || start == std::string_view::npos) {
    refuse("a token is sent as 'Authorization: Bearer TOKEN'");
  }
  return authorization.substr(start);
}

}  // namespace

struct Access::Impl {
  void refresh() {
    if (users) users->refresh();
    if (tls) tls->refresh();
  }

  Caller identify_without_users(const Credentials& credentials) const {
    if (!credentials.authorization.empty() && admin) {
      if (auto caller = admin->with_token(bearer_token(credentials.authorization))) return *caller;
    }
    const auto owner = credentials.owner ? credentials.owner() : std::nullopt;
    if (owner == 0 || owner == geteuid()) return {"anonymous", Role::admin};
    refuse(credentials.authorization.empty() ? "the service needs a token" + token_place
                                             : "the token is not the admin's" + token_place);
  }

  void open_token(const AccessOptions& options) {
    const auto file = absolute(options.admin_token).string();
    try {
      admin.emplace("admin admin " + open_admin_token(file), file);
      token_place = ", which its administrator finds in " + file;
      spdlog::info("the admin's token is in {}", file);
    } catch (const Error& error) {
      // A full disk must not leave the cameras unwatched.
      spdlog::error("no token is accepted in this run: {}", error.what());
    }
  }

  std::optional<Users> admin;
  std::string token_place;
  std::optional<Reloaded<Users>> users;
  std::optional<Reloaded<ServerTls>> tls;
  std::optional<PeriodicTask> reloader;
};

Access::Access(AccessOptions options) : options_(std::move(options)), impl_(std::make_unique<Impl>()) {
  if (!options_.certificate.empty()) {
    impl_->tls.emplace(std::vector{options_.certificate, options_.key, options_.client_authority}, load_tls);
  }
  if (has_users()) {
    // Deleting the file must revoke its tokens, too.
    impl_->users.emplace(std::vector{options_.users}, load_users, std::make_shared<const Users>("", ""));
  } else if (!options_.open && !options_.admin_token.empty()) {
    impl_->open_token(options_);
  }
  if (impl_->users || impl_->tls) {
    impl_->reloader.emplace("the files of users and certificates cannot be read again", refresh_interval,
                            [&impl = *impl_](const std::stop_token& /*stop*/) { impl.refresh(); });
  }
}

Access::~Access() = default;

Caller Access::identify(const Credentials& credentials) const {
  if (!impl_->users)
    return options_.open ? Caller{"anonymous", Role::admin} : impl_->identify_without_users(credentials);
  const auto users = impl_->users->get();
  if (!credentials.authorization.empty()) {
    if (auto caller = users->with_token(bearer_token(credentials.authorization))) return *caller;
    refuse("the token is not in the service's users file");
  }
  if (!credentials.certificate_name.empty()) {
    if (auto caller = users->with_certificate(credentials.certificate_name)) return *caller;
    refuse("the certificate of " + quote(credentials.certificate_name) +
           " is not in the service's users file");
  }
  refuse(options_.client_authority.empty() ? "the service needs a token"
                                           : "the service needs a token or a client certificate");
}

Caller Access::admit(const Credentials& credentials, Role needed, std::string_view call) const {
  Caller caller;
  try {
    caller = identify(credentials);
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

std::shared_ptr<const ServerTls> Access::tls() const {
  return impl_->tls ? impl_->tls->get() : nullptr;
}

bool Access::is_own_host(std::string_view header) const {
  const auto host = host_of(header);
  if (host.empty()) return false;
  const auto identity = tls();
  return Address{host}.loopback() || (options_.any_address && is_numeric(host)) ||
         std::count(options_.hosts.begin(), options_.hosts.end(), host) > 0 ||
         (identity && identity->covers(host));
}

}  // namespace ocelli
