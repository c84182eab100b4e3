#include "service/transport/grpc/channel.h"

#include <absl/strings/ascii.h>
#include <fmt/core.h>
#include <grpc/support/log.h>
#include <grpcpp/create_channel.h>
#include <spdlog/spdlog.h>

#include "service/model/error_status.h"
#include "service/transport/access/admin_token.h"
#include "service/transport/access/tls.h"
#include "service/transport/access/users.h"

namespace ocelli {
namespace {

constexpr int max_reply_bytes = 256 << 20;  // the largest picture, as a PNG of noise

std::string token_of(const ClientSecurity& security, const Address& server) {
  const bool filed = !security.token_file.empty();
  if (!filed && security.token.empty())
    return security.certificate_file.empty() ? installed_admin_token(server) : "";
  auto token = filed ? CredentialFile::read(security.token_file).text : security.token;
  absl::StripAsciiWhitespace(&token);
  if (const auto problem = token_problem(token); !problem.empty()) {
    throw Error(ErrorCode::invalid_argument,
                fmt::format("{} must hold one token and nothing else; a token {}",
                            filed ? security.token_file : "OCELLI_TOKEN", problem));
  }
  return token;
}

std::shared_ptr<grpc::ChannelCredentials> tls_credentials(const ClientSecurity& security) {
  if (security.certificate_file.empty() != security.key_file.empty()) {
    throw Error(ErrorCode::invalid_argument, "a client certificate needs both --tls-cert and --tls-key");
  }
  const TlsFiles files{CredentialFile::read(security.certificate_file),
                       CredentialFile::read(security.key_file),
                       CredentialFile::read(security.authority_file)};
  check_tls_files(files);
  return grpc::SslCredentials({.pem_root_certs = files.authority.text,
                               .pem_private_key = files.key.text,
                               .pem_cert_chain = files.certificate.text});
}

}  // namespace

void quieten_grpc() {
  gpr_set_log_function([](gpr_log_func_args* entry) { spdlog::debug("gRPC: {}", entry->message); });
}

Channel::Channel(const Address& server, const ClientSecurity& security, grpc::ChannelArguments arguments)
    : server_(server.text()),
      token_(token_of(security, server)),
      tls_(security.tls.value_or(!security.authority_file.empty() || !security.certificate_file.empty() ||
                                 !security.key_file.empty() || (!token_.empty() && !server.loopback()))),
      certified_(tls_ && !security.certificate_file.empty()) {
  quieten_grpc();
  arguments.SetMaxReceiveMessageSize(max_reply_bytes);
  // A proxy set for the web has no business with a camera's password.
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  channel_ = grpc::CreateCustomChannel(
      server_, tls_ ? tls_credentials(security) : grpc::InsecureChannelCredentials(), arguments);
}

void Channel::authorize(grpc::ClientContext& context) const {
  if (!token_.empty()) context.AddMetadata("authorization", "Bearer " + token_);
}

// gRPC tells these apart only in its own words.
std::string Channel::unreachable(const std::string& detail) const {
  const auto says = [&](const char* words) { return detail.find(words) != std::string::npos; };
  if (says("is not in peer certificate")) {
    return fmt::format("the certificate at {} is for another name; give --server a name that it lists",
                       server_);
  }
  if (says("certificate verify failed")) {
    return fmt::format(
        "the certificate at {} has expired, or is from an unknown authority; name that with --tls-ca",
        server_);
  }
  if (says("Failed to connect to remote host") || says("DNS resolution") || !says("failed to connect")) {
    return fmt::format("cannot reach the service at {}; is 'ocelli serve' running with that --grpc address?",
                       server_);
  }
  if (!tls_) {
    return fmt::format(
        "cannot reach the service at {}, which hung up; if it uses TLS give --tls or --tls-ca, and check "
        "that this is its --grpc address",
        server_);
  }
  if (certified_ && !says("andshake")) {
    return fmt::format(
        "the service at {} hung up; is the client certificate valid, and from its --tls-client-ca?", server_);
  }
  return fmt::format("the TLS handshake with {} failed; {}if that service has no TLS, give --no-tls", server_,
                     certified_ ? "check the client certificate, or " : "");
}

Error Channel::to_error(const grpc::Status& status) const {
  if (google::rpc::Status details; details.ParseFromString(status.error_details())) {
    if (const auto code = error_code_of(details)) {
      const bool hint = code == ErrorCode::unauthenticated && token_.empty() && !certified_;
      return {*code, status.error_message() + (hint ? "; give --token-file, or set OCELLI_TOKEN" : "")};
    }
  }
  switch (status.error_code()) {
    case grpc::UNAVAILABLE:
      return {ErrorCode::unavailable, unreachable(status.error_message())};
    case grpc::DEADLINE_EXCEEDED:
      return {ErrorCode::unavailable, fmt::format("the service at {} did not answer in time", server_)};
    case grpc::UNIMPLEMENTED:
      return {ErrorCode::unsupported, fmt::format("the server at {} does not have this call", server_)};
    default:
      return {ErrorCode::internal, fmt::format("the call to {} failed: {}", server_, status.error_message())};
  }
}

}  // namespace ocelli
