#pragma once

#include <string>
#include <string_view>

namespace ocelli {

// The 32 bytes of HMAC-SHA256.
std::string hmac_sha256(std::string_view key, std::string_view text);

// In a time that does not tell how much of a guess was right.
bool same_signature(std::string_view right, std::string_view given);

}  // namespace ocelli
