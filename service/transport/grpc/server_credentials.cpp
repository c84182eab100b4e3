#include "service/transport/grpc/server_credentials.h"

#include <grpc/grpc.h>
#include <grpc/grpc_security.h>
#include <grpc/slice.h>

#include <mutex>
#include <span>

#include "service/transport/access/tls.h"
#include "vision/error.h"

namespace ocelli {
namespace {

std::string_view text_of(const grpc_slice& slice) {
  return {reinterpret_cast<const char*>(GRPC_SLICE_START_PTR(slice)), GRPC_SLICE_LENGTH(slice)};
}

// This uses gRPC's C interface. The C++ one can only watch files itself, and then takes on a bad one.
class ReloadingCredentials final : public grpc::ServerCredentials {
 public:
  explicit ReloadingCredentials(const Access& access) : access_(access) {}

  void SetAuthMetadataProcessor(const std::shared_ptr<grpc::AuthMetadataProcessor>& /*processor*/) override {
    throw Error(ErrorCode::internal, "these credentials take no processor");
  }

 private:
  int AddPortToServer(const std::string& address, grpc_server* server) override {
    const auto request = access_.tls()->files().authority.path.empty()
                             ? GRPC_SSL_DONT_REQUEST_CLIENT_CERTIFICATE
                             : GRPC_SSL_REQUEST_CLIENT_CERTIFICATE_AND_VERIFY;
    auto* credentials = grpc_ssl_server_credentials_create_with_options(
        grpc_ssl_server_credentials_create_options_using_config_fetcher(request, fetch, this));
    grpc_server_credentials_set_auth_metadata_processor(credentials, {guard_reflection, nullptr, this});
    const int port = grpc_server_add_http2_port(server, address.c_str(), credentials);
    grpc_server_credentials_release(credentials);
    return port;
  }

  static grpc_ssl_certificate_config_reload_status fetch(void* state,
                                                         grpc_ssl_server_certificate_config** config) {
    auto& self = *static_cast<ReloadingCredentials*>(state);
    const std::lock_guard lock(self.mutex_);
    const auto tls = self.access_.tls();
    if (std::exchange(self.given_, tls) == tls) return GRPC_SSL_CERTIFICATE_CONFIG_RELOAD_UNCHANGED;
    const auto& files = tls->files();
    const grpc_ssl_pem_key_cert_pair pair{files.key.text.c_str(), files.certificate.text.c_str()};
    // gRPC aborts without roots, even where it asks for no client certificate and so never uses them.
    const auto& roots = files.authority.path.empty() ? files.certificate : files.authority;
    *config = grpc_ssl_server_certificate_config_create(roots.text.c_str(), &pair, 1);
    return GRPC_SSL_CERTIFICATE_CONFIG_RELOAD_NEW;
  }

  // Reflection is gRPC's own service, so it is no AuthorizedCall, and each of its streams holds a thread.
  static void guard_reflection(void* state, grpc_auth_context* context, const grpc_metadata* metadata,
                               std::size_t count, grpc_process_auth_metadata_done_cb done, void* call) {
    Credentials credentials;
    bool reflection = false;
    for (const auto& entry : std::span(metadata, count)) {
      if (text_of(entry.key) == "authorization") credentials.authorization = text_of(entry.value);
      if (text_of(entry.key) == ":path") reflection = text_of(entry.value).starts_with("/grpc.reflection.");
    }
    try {
      const Access& access = static_cast<ReloadingCredentials*>(state)->access_;
      if (reflection && access.has_users()) {
        auto found = grpc_auth_context_find_properties_by_name(context, GRPC_X509_PEM_CERT_PROPERTY_NAME);
        if (const auto* pem = grpc_auth_property_iterator_next(&found)) {
          credentials.certificate_name = common_name({pem->value, pem->value_length});
        }
        access.identify(credentials);
      }
    } catch (const Error& error) {
      return done(call, nullptr, 0, nullptr, 0, GRPC_STATUS_UNAUTHENTICATED, error.what());
    }
    done(call, nullptr, 0, nullptr, 0, GRPC_STATUS_OK, nullptr);
  }

  const Access& access_;
  std::mutex mutex_;  // guards given_
  std::shared_ptr<const ServerTls> given_;
};

}  // namespace

std::shared_ptr<grpc::ServerCredentials> server_credentials(const Access& access) {
  if (!access.tls()) return grpc::InsecureServerCredentials();
  return std::make_shared<ReloadingCredentials>(access);
}

}  // namespace ocelli
