#include "service/model/text.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_join.h>
#include <glib.h>

#include <algorithm>
#include <memory>

#include "pipeline/capture/source.h"

namespace ocelli {

std::string printable(std::string_view text) {
  if (text.empty()) return {};
  const std::unique_ptr<char, decltype(&g_free)> valid(
      g_utf8_make_valid(text.data(), static_cast<gssize>(text.size())), &g_free);
  std::string result = valid.get();
  std::replace_if(result.begin(), result.end(), [](char c) { return g_ascii_iscntrl(c); }, ' ');
  return result;
}

std::string quote(std::string_view text) {
  constexpr std::size_t longest = 80;
  const auto safe = redact_uri(text);
  return "'" + printable(safe.substr(0, longest)) + (safe.size() > longest ? "...'" : "'");
}

std::size_t character_count(std::string_view text) {
  return g_utf8_strlen(text.data(), static_cast<gssize>(text.size()));
}

std::string lower_case(std::string_view text) {
  return absl::AsciiStrToLower(std::string(text));
}

std::string join(std::span<const std::string> parts, std::string_view separator) {
  return absl::StrJoin(parts, std::string(separator));
}

}  // namespace ocelli
