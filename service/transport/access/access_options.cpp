#include "service/transport/access/access_options.h"

#include <fmt/core.h>

#include "service/model/setting_path.h"
#include "service/model/text.h"
#include "service/transport/access/hosts.h"
#include "service/transport/access/tls.h"
#include "service/transport/access/users.h"

namespace ocelli {
namespace {

// A pipe would be empty, or block, the second time.
CredentialFile rereadable(const std::filesystem::path& path) {
  if (std::error_code error; exists(path, error) && !is_regular_file(path, error)) {
    throw Error(ErrorCode::invalid_argument,
                path.string() + " is not a regular file, so it cannot be read again");
  }
  return CredentialFile::read(path);
}

void check_files(const AccessOptions& options) {
  if (options.certificate.empty() != options.key.empty()) {
    throw InvalidSetting("tls", "needs both cert_file and key_file (--tls-cert and --tls-key)");
  }
  if (!options.client_authority.empty() && (options.certificate.empty() || options.users.empty())) {
    throw InvalidSetting("tls.client_ca_file",
                         "needs the service's own certificate (--tls-cert and --tls-key), and a users file "
                         "(--users-file) that gives each client's role");
  }
  as_setting("tls", [&] {
    check_tls_files(
        {rereadable(options.certificate), rereadable(options.key), rereadable(options.client_authority)});
  });
  as_setting("users_file", [&] {
    const Users users(rereadable(options.users).text, options.users);
    if (!users.mistakes().empty()) throw Error(ErrorCode::invalid_argument, users.mistakes().front());
  });
}

void require_guarded(const AccessOptions& options, const Address& address, const std::string& setting) {
  const bool checks_callers = !options.users.empty() || !options.admin_token.empty();
  if (address.loopback() || (checks_callers && !options.certificate.empty())) return;
  const char* const danger = !checks_callers ? "anyone who reached it would need no credentials"
                                             : "tokens would cross the network in the clear";
  throw InvalidSetting(setting,
                       fmt::format("address {} is not loopback, and {}; give --tls-cert, --tls-key and "
                                   "--users-file, or add --insecure to allow that",
                                   quote(address.text()), danger));
}

}  // namespace

AccessOptions to_access_options(const v1::Config& config, const Address& grpc, const Address& http) {
  // Taken for unset, an empty variable in a template would open the service to everyone.
  if (config.has_users_file() && config.users_file().empty()) {
    throw InvalidSetting("users_file", "must not be empty");
  }
  if (config.has_admin_token_file() && config.admin_token_file().empty()) {
    throw InvalidSetting("admin_token_file", "must not be empty");
  }
  AccessOptions options{
      .users = config.users_file(),
      .admin_token = config.admin_token_file(),
      .open = config.insecure() && !config.has_admin_token_file() && (!grpc.loopback() || !http.loopback()),
      .certificate = config.tls().cert_file(),
      .key = config.tls().key_file(),
      .client_authority = config.tls().client_ca_file(),
      .hosts = {lower_case(http.host)},
      .any_address = !http.loopback()};
  check_files(options);
  if (!config.insecure()) {
    require_guarded(options, grpc, "grpc");
    require_guarded(options, http, "http");
  }
  for (int i = 0; i < config.allowed_hosts_size(); ++i) {
    const auto& text = config.allowed_hosts(i);
    options.hosts.push_back(is_numeric(text) ? lower_case(text) : host_of(text));
    if (options.hosts.back().empty()) {
      throw InvalidSetting(fmt::format("allowed_hosts[{}]", i),
                           "must be one host's name, such as ocelli.example.com, not " + quote(text));
    }
  }
  return options;
}

}  // namespace ocelli
