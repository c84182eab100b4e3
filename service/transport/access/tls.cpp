#include "service/transport/access/tls.h"

#include <fmt/core.h>
#include <openssl/err.h>
#include <openssl/ssl.h>
#include <openssl/x509v3.h>

#include <array>
#include <vector>

#include "pipeline/base/text_file.h"
#include "vision/error.h"

namespace ocelli {
namespace {

using Certificate = std::unique_ptr<X509, decltype(&X509_free)>;

[[noreturn]] void refuse(const CredentialFile& file, const std::string& problem) {
  ERR_clear_error();
  throw Error(ErrorCode::invalid_argument, file.path.string() + " " + problem);
}

void require(bool accepted, const CredentialFile& file) {
  if (accepted) return;
  const char* const reason = ERR_reason_error_string(ERR_peek_last_error());
  refuse(file, fmt::format("cannot be used for TLS: {}", reason != nullptr ? reason : "OpenSSL refuses it"));
}

auto reader_of(std::string_view text) {
  return std::unique_ptr<BIO, decltype(&BIO_free)>(
      BIO_new_mem_buf(text.data(), static_cast<int>(text.size())), &BIO_free);
}

// OpenSSL would otherwise ask on the terminal.
int no_passphrase(char* /*buffer*/, int /*size*/, int /*writing*/, void* /*data*/) {
  return -1;
}

Certificate next_certificate(BIO& reader) {
  return {PEM_read_bio_X509(&reader, nullptr, no_passphrase, nullptr), &X509_free};
}

std::vector<Certificate> certificates_in(const CredentialFile& file) {
  const auto reader = reader_of(file.text);
  std::vector<Certificate> certificates;
  while (auto certificate = next_certificate(*reader)) certificates.push_back(std::move(certificate));
  if (ERR_GET_REASON(ERR_peek_last_error()) != PEM_R_NO_START_LINE) {
    refuse(file, "holds a certificate that is damaged or cut short");
  }
  if (certificates.empty()) refuse(file, "holds no certificate in PEM form ('BEGIN CERTIFICATE')");
  ERR_clear_error();
  return certificates;
}

void use_identity(SSL_CTX* context, const TlsFiles& files) {
  const auto chain = certificates_in(files.certificate);
  const std::unique_ptr<EVP_PKEY, decltype(&EVP_PKEY_free)> key(
      PEM_read_bio_PrivateKey(reader_of(files.key.text).get(), nullptr, no_passphrase, nullptr),
      &EVP_PKEY_free);
  if (!key) refuse(files.key, "holds no private key in PEM form, or one with a passphrase");
  if (X509_check_private_key(chain.front().get(), key.get()) != 1) {
    refuse(files.key, "is not the key of the first certificate in " + files.certificate.path.string());
  }
  require(SSL_CTX_use_certificate(context, chain.front().get()) == 1, files.certificate);
  require(SSL_CTX_use_PrivateKey(context, key.get()) == 1, files.key);
  for (std::size_t i = 1; i < chain.size(); ++i) {
    require(SSL_CTX_add1_chain_cert(context, chain[i].get()) == 1, files.certificate);
  }
}

void trust(SSL_CTX* context, const CredentialFile& authority) {
  for (const auto& certificate : certificates_in(authority)) {
    require(X509_STORE_add_cert(SSL_CTX_get_cert_store(context), certificate.get()) == 1 &&
                SSL_CTX_add_client_CA(context, certificate.get()) == 1,
            authority);
  }
  SSL_CTX_set_verify(context, SSL_VERIFY_PEER, nullptr);
}

std::shared_ptr<SSL_CTX> context_of(const TlsFiles& files) {
  std::shared_ptr<SSL_CTX> context(SSL_CTX_new(TLS_server_method()), &SSL_CTX_free);
  if (!context) throw std::bad_alloc();
  SSL_CTX_set_min_proto_version(context.get(), TLS1_2_VERSION);
  SSL_CTX_set_options(context.get(), SSL_OP_NO_RENEGOTIATION);
  // Without one, a client that resumes a session fails where certificates are verified.
  constexpr std::array<unsigned char, 1> session_context{};
  SSL_CTX_set_session_id_context(context.get(), session_context.data(), session_context.size());
  if (!files.certificate.path.empty()) use_identity(context.get(), files);
  if (!files.authority.path.empty()) trust(context.get(), files.authority);
  return context;
}

}  // namespace

CredentialFile CredentialFile::read(const std::filesystem::path& path) {
  constexpr std::size_t max_bytes = 1 << 20;
  return {path, path.empty() ? "" : read_text_file(path, max_bytes)};
}

void check_tls_files(const TlsFiles& files) {
  context_of(files);
}

ServerTls::ServerTls(TlsFiles files) : files_(std::move(files)), context_(context_of(files_)) {}

bool ServerTls::covers(const std::string& host) const {
  // To OpenSSL, a name that starts with a dot stands for every name under it.
  return !host.starts_with('.') &&
         X509_check_host(SSL_CTX_get0_certificate(context()), host.data(), host.size(), 0, nullptr) == 1;
}

bool ServerTls::expired() const {
  return X509_cmp_current_time(X509_get0_notAfter(SSL_CTX_get0_certificate(context()))) < 0;
}

std::string ServerTls::valid_until() const {
  std::tm end{};
  ASN1_TIME_to_tm(X509_get0_notAfter(SSL_CTX_get0_certificate(context())), &end);
  return fmt::format("{}-{:02}-{:02}", end.tm_year + 1900, end.tm_mon + 1, end.tm_mday);
}

std::string common_name(const X509& certificate) {
  const auto* subject = X509_get_subject_name(&certificate);
  const int index = X509_NAME_get_index_by_NID(subject, NID_commonName, -1);
  if (index < 0 || X509_NAME_get_index_by_NID(subject, NID_commonName, index) >= 0) return {};
  unsigned char* text = nullptr;
  const int size = ASN1_STRING_to_UTF8(&text, X509_NAME_ENTRY_get_data(X509_NAME_get_entry(subject, index)));
  if (size < 0) return {};
  std::string name(reinterpret_cast<const char*>(text), size);
  OPENSSL_free(text);
  return name;
}

std::string common_name(std::string_view pem) {
  const auto certificate = next_certificate(*reader_of(pem));
  return certificate ? common_name(*certificate) : "";
}

}  // namespace ocelli
