#pragma once

#include <cstdint>
#include <string>
#include <string_view>

// Signatures by the Standard Webhooks convention.
namespace ocelli {

// The file's one line: whsec_ and the key in base64. Throws for any other, and for a key short enough to
// guess.
std::string read_webhook_key(const std::string& path);

// The value of the header `webhook-signature`.
std::string webhook_signature(std::string_view key, std::string_view id, std::int64_t unix_seconds,
                              std::string_view body);

}  // namespace ocelli
