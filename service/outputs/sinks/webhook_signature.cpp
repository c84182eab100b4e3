#include "service/outputs/sinks/webhook_signature.h"

#include <absl/strings/escaping.h>
#include <fmt/core.h>

#include "pipeline/base/text_file.h"
#include "service/model/hmac.h"
#include "vision/error.h"

namespace ocelli {

std::string read_webhook_key(const std::string& path) {
  constexpr std::string_view prefix = "whsec_";
  constexpr std::size_t shortest = 16;
  auto key = read_password_file(path);
  if (!key.starts_with(prefix)) {
    throw Error(
        ErrorCode::invalid_argument,
        fmt::format(
            "{0} must start with {1}, or receivers may read it either as text or as base64. Put {1} before a "
            "key in base64, and write a key that is text as {1}$(printf %s \"$KEY\" | base64 -w0)",
            path, prefix));
  }
  if (!absl::Base64Unescape(key.substr(prefix.size()), &key)) {
    throw Error(ErrorCode::invalid_argument, fmt::format("{} has no base64 after {}", path, prefix));
  }
  if (key.size() < shortest) {
    throw Error(ErrorCode::invalid_argument,
                fmt::format("{} must hold a key of at least {} bytes", path, shortest));
  }
  return key;
}

std::string webhook_signature(std::string_view key, std::string_view id, std::int64_t unix_seconds,
                              std::string_view body) {
  return "v1," + absl::Base64Escape(hmac_sha256(key, fmt::format("{}.{}.{}", id, unix_seconds, body)));
}

}  // namespace ocelli
