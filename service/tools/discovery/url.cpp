#include "service/tools/discovery/url.h"

#include <glib.h>

#include <memory>

namespace ocelli {

Url::Url(std::string_view text) {
  const auto flags = static_cast<GUriFlags>(G_URI_FLAGS_ENCODED | G_URI_FLAGS_PARSE_RELAXED);
  const std::unique_ptr<GUri, decltype(&g_uri_unref)> uri(
      g_uri_parse(std::string(text).c_str(), flags, nullptr), &g_uri_unref);
  if (!uri || g_uri_get_host(uri.get()) == nullptr) return;
  scheme = g_uri_get_scheme(uri.get());
  host = g_uri_get_host(uri.get());
  if (host.find(':') != std::string::npos) host = "[" + host + "]";
  if (const int number = g_uri_get_port(uri.get()); number > 0) port = ":" + std::to_string(number);
  rest = g_uri_get_path(uri.get());
  if (const char* const query = g_uri_get_query(uri.get())) rest += std::string("?") + query;
}

}  // namespace ocelli
