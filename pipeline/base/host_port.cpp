#include "pipeline/base/host_port.h"

#include <glib.h>

#include <algorithm>

namespace ocelli {

std::optional<HostPort> split_host_port(std::string_view text) {
  // A URI's authority may hold more: a login, an empty port, and escapes that others would read differently.
  const bool bracketed = text.starts_with('[');
  const std::string_view punctuation = bracketed ? "-._:[]%" : "-._:";
  const auto plain = [&](char c) {
    return g_ascii_isalnum(c) || punctuation.find(c) != std::string_view::npos;
  };
  if (!std::ranges::all_of(text, plain) || std::ranges::count(text, ']') > 1 || text.ends_with(':')) {
    return std::nullopt;
  }

  int port = -1;
  const std::string uri = "any://" + std::string(text);
  // Relaxed, so that the % of an IPv6 address's zone need not be escaped.
  if (!g_uri_split_network(uri.c_str(), G_URI_FLAGS_PARSE_RELAXED, nullptr, nullptr, &port, nullptr)) {
    return std::nullopt;
  }
  const std::string_view host =
      bracketed ? text.substr(1, text.find(']') - 1) : text.substr(0, text.find(':'));
  if (host.empty()) return std::nullopt;
  return HostPort{std::string(host), port < 0 ? std::nullopt : std::optional(port)};
}

}  // namespace ocelli
