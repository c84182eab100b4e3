#include "pipeline/capture/rtsp/message.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <charconv>

namespace ocelli::rtsp {

std::string_view Message::header(std::string_view name) const {
  const auto found = std::ranges::find_if(headers, [&](const auto& each) { return each.first == name; });
  return found == headers.end() ? std::string_view() : found->second;
}

std::string Message::list(std::string_view name) const {
  std::string all;
  for (const auto& [each, value] : headers) {
    if (each == name) all.append(all.empty() ? "" : ", ").append(value);
  }
  return all;
}

std::optional<int> leading_number(std::string_view text, int max) {
  text.remove_prefix(std::min(text.find_first_not_of(" \t"), text.size()));
  int number = 0;
  const bool read = std::from_chars(text.data(), text.data() + text.size(), number).ec == std::errc{};
  return read && number >= 0 && number <= max ? std::optional(number) : std::nullopt;
}

std::optional<int> numeric_parameter(std::string_view header, std::string_view name, int max) {
  const std::string lower = absl::AsciiStrToLower(std::string(header));
  const std::size_t at = lower.find(name);
  if (at == std::string::npos) return std::nullopt;
  const std::size_t value = lower.find_first_not_of(" =\"", at + name.size());
  return value == std::string::npos ? std::nullopt : leading_number(header.substr(value), max);
}

std::string printable(std::string_view text) {
  std::string kept(text);
  std::ranges::replace(kept, '\t', ' ');
  std::erase_if(kept, [](char c) { return absl::ascii_iscntrl(static_cast<unsigned char>(c)); });
  absl::StripAsciiWhitespace(&kept);
  return kept;
}

}  // namespace ocelli::rtsp
