#pragma once

#include <filesystem>
#include <string>
#include <string_view>

// What a caller may give to have a camera's certificate verified by. These throw invalid_argument.
namespace ocelli {

inline constexpr std::size_t max_authorities_bytes = 65536;

// As 64 lower-case digits. It takes any letter case, colons, spaces, and a label such as OpenSSL's
// "sha256 Fingerprint=".
std::string plain_fingerprint(std::string_view text);

// It must hold certificates in PEM, and no private key, which could be read back.
void check_authorities(const std::string& pem);

// A file that passes that check.
std::string read_authorities(const std::filesystem::path& path);

}  // namespace ocelli
