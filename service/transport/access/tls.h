#pragma once

#include <openssl/types.h>

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

namespace ocelli {

struct CredentialFile {
  std::filesystem::path path;  // empty if there is none
  std::string text;

  static CredentialFile read(const std::filesystem::path& path);
  bool operator==(const CredentialFile&) const = default;
};

// One end's certificate and key, and the authority that the other end's must come from.
struct TlsFiles {
  CredentialFile certificate;  // followed by any intermediate ones
  CredentialFile key;
  CredentialFile authority;
};

// Throws invalid_argument, naming the file, unless those that are given can be used together.
void check_tls_files(const TlsFiles& files);

// What both servers answer a handshake with. Given an authority, they ask for a client certificate and verify
// it, but also accept a client without one: it may have a token, or be a health probe.
class ServerTls {
 public:
  // Throws as check_tls_files() does.
  explicit ServerTls(TlsFiles files);

  const TlsFiles& files() const { return files_; }
  SSL_CTX* context() const { return context_.get(); }
  bool covers(const std::string& host) const;
  bool expired() const;
  std::string valid_until() const;

 private:
  TlsFiles files_;
  std::shared_ptr<SSL_CTX> context_;
};

// Empty unless the certificate has exactly one.
std::string common_name(const X509& certificate);
std::string common_name(std::string_view pem);

}  // namespace ocelli
