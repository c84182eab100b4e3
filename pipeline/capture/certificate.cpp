#include "pipeline/capture/certificate.h"

#include <absl/strings/ascii.h>
#include <fmt/core.h>

#include <algorithm>
#include <vector>

#include "pipeline/base/text_file.h"
#include "pipeline/capture/trust.h"
#include "pipeline/media/gst/owner.h"
#include "vision/error.h"

namespace ocelli {
namespace {

using Certificate = gst::Owner<GTlsCertificate>;

// Null for each that cannot be read. GLib reads several only if they form a chain.
std::vector<Certificate> certificates_in(const std::string& pem) {
  constexpr std::string_view opening = "-----BEGIN CERTIFICATE-----";
  std::vector<Certificate> certificates;
  for (std::size_t at = pem.find(opening); at != std::string::npos;) {
    const std::size_t next = pem.find(opening, at + 1);
    certificates.emplace_back(g_tls_certificate_new_from_pem(pem.substr(at, next - at).c_str(), -1, nullptr));
    at = next;
  }
  return certificates;
}

std::string fingerprint_of(GTlsCertificate* certificate) {
  GByteArray* der = nullptr;
  g_object_get(certificate, "certificate", &der, nullptr);
  const gst::Owner<char> digest(g_compute_checksum_for_data(G_CHECKSUM_SHA256, der->data, der->len));
  g_byte_array_unref(der);
  return digest.get();
}

unsigned faults_of(const Source& source, GTlsCertificate* peer, GSocketConnectable* host) {
  if (source.authorities.empty()) {
    const gst::Owner<GTlsDatabase> system(g_tls_backend_get_default_database(g_tls_backend_get_default()));
    if (!system) return G_TLS_CERTIFICATE_UNKNOWN_CA;
    return g_tls_database_verify_chain(system.get(), peer, G_TLS_DATABASE_PURPOSE_AUTHENTICATE_SERVER, host,
                                       nullptr, G_TLS_DATABASE_VERIFY_NONE, nullptr, nullptr);
  }
  unsigned faults = G_TLS_CERTIFICATE_UNKNOWN_CA;
  for (const Certificate& authority : certificates_in(source.authorities)) {
    if (!authority) continue;
    const unsigned found = g_tls_certificate_verify(peer, host, authority.get());
    if (faults != 0 && (found & G_TLS_CERTIFICATE_UNKNOWN_CA) == 0) faults = found;
  }
  return faults;
}

const char* in_words(unsigned faults) {
  if ((faults & G_TLS_CERTIFICATE_UNKNOWN_CA) != 0) return "it is not signed by a trusted authority";
  if ((faults & G_TLS_CERTIFICATE_BAD_IDENTITY) != 0) return "it is for another host";
  if ((faults & G_TLS_CERTIFICATE_EXPIRED) != 0) return "it has expired";
  return (faults & G_TLS_CERTIFICATE_NOT_ACTIVATED) != 0 ? "it is not valid yet" : "it is not valid";
}

std::string distrust(std::string_view fault, const std::string& fingerprint) {
  return fmt::format("the camera's certificate is not trusted: {}; its fingerprint is {}", fault,
                     fingerprint);
}

}  // namespace

std::string plain_fingerprint(std::string_view text) {
  std::string digits = absl::AsciiStrToLower(std::string(text.substr(text.find('=') + 1)));
  if (digits.starts_with("sha256")) digits.erase(0, 6);
  std::erase_if(digits, [](char c) { return c == ':' || g_ascii_isspace(c); });
  if (digits.size() != 64 || !std::ranges::all_of(digits, [](char c) { return g_ascii_isxdigit(c); })) {
    throw Error(ErrorCode::invalid_argument, "a SHA-256 fingerprint has 64 hexadecimal digits");
  }
  return digits;
}

void check_authorities(const std::string& pem) {
  if (pem.find("PRIVATE KEY") != std::string::npos) {
    throw Error(ErrorCode::invalid_argument, "it holds a private key; give only the certificate");
  }
  const auto certificates = certificates_in(pem);
  if (certificates.empty() || std::ranges::any_of(certificates, [](const auto& each) { return !each; }) ||
      !g_utf8_validate_len(pem.data(), pem.size(), nullptr)) {
    throw Error(ErrorCode::invalid_argument, "it must hold whole certificates, in PEM");
  }
}

std::string read_authorities(const std::filesystem::path& path) {
  std::string pem = read_text_file(path, max_authorities_bytes);
  try {
    check_authorities(pem);
  } catch (const Error& error) {
    throw Error(error.code(), fmt::format("cannot use {}: {}", path.string(), error.what()));
  }
  return pem;
}

std::string fingerprint_of(const std::string& pem) {
  const auto certificates = certificates_in(pem);
  return certificates.empty() || !certificates.front() ? "" : fingerprint_of(certificates.front().get());
}

std::optional<std::string> pin_fault(const Source& source, const std::string& fingerprint) {
  if (fingerprint == source.fingerprint) return std::nullopt;
  return distrust("it is not the one whose fingerprint was given", fingerprint);
}

std::optional<std::string> certificate_fault(const Source& source, GTlsClientConnection* connection) {
  GTlsCertificate* peer = g_tls_connection_get_peer_certificate(G_TLS_CONNECTION(connection));
  if (!peer) return "the camera's certificate is missing";
  if (!source.fingerprint.empty()) return pin_fault(source, fingerprint_of(peer));
  const unsigned faults = faults_of(source, peer, g_tls_client_connection_get_server_identity(connection));
  if (faults == 0) return std::nullopt;
  return distrust(in_words(faults), fingerprint_of(peer));
}

}  // namespace ocelli
