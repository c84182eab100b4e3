#include "service/transport/access/pass.h"

#include <absl/strings/ascii.h>
#include <absl/strings/escaping.h>
#include <absl/strings/str_split.h>
#include <fmt/core.h>
#include <openssl/sha.h>

#include <algorithm>
#include <charconv>

#include "service/model/hmac.h"
#include "vision/error.h"

namespace ocelli {
namespace {

constexpr std::size_t tab_digits = 32;
constexpr std::size_t name_digits = 12;

std::string hex(const TokenDigest& bytes) {
  return absl::BytesToHexString({reinterpret_cast<const char*>(bytes.data()), bytes.size()});
}

std::int64_t seconds_of(UtcTime time) {
  return std::chrono::floor<std::chrono::seconds>(time.time_since_epoch()).count();
}

std::string signed_cookie(const TokenDigest& token, std::string_view tab, std::int64_t end_s) {
  const std::string_view key(reinterpret_cast<const char*>(token.data()), token.size());
  return fmt::format("{}.{}", end_s,
                     absl::BytesToHexString(hmac_sha256(key, fmt::format("ocelli pass {} {}", end_s, tab))));
}

}  // namespace

TokenDigest digest_of(std::string_view token) {
  TokenDigest digest{};
  SHA256(reinterpret_cast<const unsigned char*>(token.data()), token.size(), digest.data());
  return digest;
}

void check_tab(std::string_view tab) {
  if (tab.size() != tab_digits || !std::ranges::all_of(tab, absl::ascii_isxdigit)) {
    throw Error(ErrorCode::invalid_argument,
                fmt::format("tab must be {} random hexadecimal digits", tab_digits));
  }
}

std::string pass_name(std::string_view tab) {
  return "ocelli-" + hex(digest_of(tab)).substr(0, name_digits);
}

std::string pass_cookie(const TokenDigest& token, std::string_view tab, UtcTime end) {
  return signed_cookie(token, tab, seconds_of(end));
}

std::optional<Pass> find_pass(std::string_view cookies, std::string_view tab, UtcTime now) {
  const auto start = pass_name(tab) + "=";
  const std::vector<std::string> all = absl::StrSplit(std::string(cookies), absl::ByAnyChar("; "));
  const auto found = std::ranges::find_if(all, [&](const auto& cookie) { return cookie.starts_with(start); });
  if (found == all.end()) return std::nullopt;
  return Pass{std::string(tab), found->substr(start.size()), now};
}

bool is_good(const Pass& pass, const TokenDigest& token) {
  std::int64_t end_s = 0;
  std::from_chars(pass.cookie.data(), pass.cookie.data() + pass.cookie.size(), end_s);
  if (end_s <= seconds_of(pass.shown)) return false;
  return same_signature(signed_cookie(token, pass.tab, end_s), pass.cookie);
}

}  // namespace ocelli
