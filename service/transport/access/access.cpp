#include "service/transport/access/access.h"

#include <unistd.h>

#include <algorithm>

#include "service/model/address.h"
#include "service/model/text.h"
#include "service/transport/access/admin_token.h"
#include "service/transport/access/call_audit.h"
#include "service/transport/access/hosts.h"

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

Access::Access(AccessOptions options) : options_(std::move(options)) {
  if (!options_.certificate.empty()) {
    tls_.emplace(std::vector{options_.certificate, options_.key, options_.client_authority}, load_tls);
  }
  if (has_users()) {
    // Deleting the file must revoke its tokens, too.
    users_.emplace(std::vector{options_.users}, load_users, std::make_shared<const Users>("", ""));
  } else if (!options_.open && !options_.admin_token.empty()) {
    open_token();
  }
  if (!users_ && !tls_) return;
  reloader_.emplace("the files of users and certificates cannot be read again", refresh_interval,
                    [this](const std::stop_token& /*stop*/) {
                      if (users_) users_->refresh();
                      if (tls_) tls_->refresh();
                    });
}

void Access::open_token() {
  const auto file = absolute(options_.admin_token).string();
  try {
    admin_.emplace("admin admin " + open_admin_token(file), file);
    token_place_ = ", which its administrator finds in " + file;
    spdlog::info("the admin's token is in {}", file);
  } catch (const Error& error) {
    // A full disk must not leave the cameras unwatched.
    spdlog::error("no token is accepted in this run: {}", error.what());
  }
}

Caller Access::identify_without_users(const Credentials& credentials) const {
  if (!credentials.authorization.empty() && admin_) {
    if (auto caller = admin_->with_token(bearer_token(credentials.authorization))) return *caller;
  }
  if (credentials.pass && admin_) {
    if (auto caller = admin_->with_pass(*credentials.pass)) return *caller;
  }
  const auto owner = credentials.owner ? credentials.owner() : std::nullopt;
  if (owner == 0 || owner == geteuid()) return {"anonymous", Role::admin};
  refuse(credentials.authorization.empty() ? "the service needs a token" + token_place_
                                           : "the token is not the admin's" + token_place_);
}

Caller Access::identify(const Credentials& credentials) const {
  if (!users_) return options_.open ? Caller{"anonymous", Role::admin} : identify_without_users(credentials);
  const auto users = users_->get();
  if (!credentials.authorization.empty()) {
    if (auto caller = users->with_token(bearer_token(credentials.authorization))) return *caller;
    refuse("the token is not in the service's users file");
  }
  if (credentials.pass) {
    if (auto caller = users->with_pass(*credentials.pass)) return *caller;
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

std::string Access::issue_pass(const Credentials& credentials, std::string_view tab, UtcTime now) const {
  admit(credentials, Role::viewer, "/evidence/pass");
  return pass_cookie(digest_of(bearer_token(credentials.authorization)), tab, now + pass_lifetime);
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
