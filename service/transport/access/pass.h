#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>

#include "service/transport/access/caller.h"

// An <img> or a <video> cannot send a token, so the console shows a pass. One half of it is a cookie, signed
// with the token's digest: it needs no state, is good at every controller of a fleet, and dies with the
// token. A browser also sends cookies to the host's other ports, so the other half is a random key that only
// the console's tab knows and puts in the address. Neither half is of use alone.
namespace ocelli {

using TokenDigest = std::array<unsigned char, 32>;
TokenDigest digest_of(std::string_view token);

inline constexpr std::chrono::seconds pass_lifetime{600};

// Throws invalid_argument unless it is long enough not to be guessed.
void check_tab(std::string_view tab);
// Of the cookie. Each tab has its own, which does not give the key away.
std::string pass_name(std::string_view tab);
std::string pass_cookie(const TokenDigest& token, std::string_view tab, UtcTime end);

// In a Cookie header.
std::optional<Pass> find_pass(std::string_view cookies, std::string_view tab, UtcTime now);
bool is_good(const Pass& pass, const TokenDigest& token);

}  // namespace ocelli
