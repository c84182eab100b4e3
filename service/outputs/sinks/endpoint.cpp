#include "service/outputs/sinks/endpoint.h"

#include <fmt/core.h>
#include <glib.h>

#include <algorithm>
#include <memory>

#include "pipeline/base/text_file.h"
#include "service/model/setting_path.h"

namespace ocelli {

Endpoint parse_endpoint(const std::string& url, const std::string& scheme) {
  const std::unique_ptr<GUri, decltype(&g_uri_unref)> uri(
      g_uri_parse(url.c_str(), G_URI_FLAGS_ENCODED, nullptr), &g_uri_unref);
  const auto part = [&](const char* (*get)(GUri*)) {
    return std::string(uri && get(uri.get()) != nullptr ? get(uri.get()) : "");
  };
  const bool tls = part(g_uri_get_scheme) == scheme + "s";
  if ((!tls && part(g_uri_get_scheme) != scheme) || part(g_uri_get_host).empty() ||
      std::ranges::any_of(url, [](char c) { return c == ' ' || g_ascii_iscntrl(c); })) {
    throw InvalidSetting("url",
                         fmt::format("must be a well-formed {0}://HOST or {0}s://HOST address", scheme));
  }
  return {
      part(g_uri_get_host), g_uri_get_port(uri.get()), tls,
      !part(g_uri_get_userinfo).empty() || part(g_uri_get_path).size() > 1 || !part(g_uri_get_query).empty(),
      part(g_uri_get_path)};
}

void check_pem_file(const std::string& setting, const std::string& path, const Endpoint& endpoint) {
  constexpr std::size_t max_bytes = 4 << 20;
  if (path.empty()) return;
  if (!endpoint.tls) throw InvalidSetting(setting, "is for TLS, which url does not ask for");
  const std::string text = as_setting(setting, [&] { return read_text_file(path, max_bytes); });
  if (text.find("-----BEGIN ") == std::string::npos)
    throw InvalidSetting(setting, path + " is not in PEM form");
}

}  // namespace ocelli
