#include "service/outputs/links/link_options.h"

#include <absl/strings/ascii.h>
#include <fmt/core.h>
#include <glib.h>

#include <algorithm>
#include <memory>

#include "pipeline/base/text_file.h"
#include "service/model/text.h"
#include "vision/settings.h"

namespace ocelli {

PublicUrl PublicUrl::parse(const std::string& url) {
  constexpr std::size_t max_bytes = 512;
  const std::unique_ptr<GUri, decltype(&g_uri_unref)> uri(g_uri_parse(url.c_str(), G_URI_FLAGS_NONE, nullptr),
                                                          &g_uri_unref);
  // It goes into headers and JSON as it is, and a path goes after it.
  const auto plain = [](char c) {
    return absl::ascii_isalnum(c) || std::string_view("-._~:/[]%").find(c) != std::string_view::npos;
  };
  const char* const host = uri ? g_uri_get_host(uri.get()) : nullptr;
  if (!(url.starts_with("http://") || url.starts_with("https://")) || host == nullptr || *host == '\0' ||
      g_uri_get_port(uri.get()) == 0 || url.size() > max_bytes || !std::ranges::all_of(url, plain)) {
    throw InvalidSetting(
        "public_url", fmt::format("must be http://HOST[:PORT][/PATH] or the same with https, in at most {} "
                                  "ASCII characters and with no login or query",
                                  max_bytes));
  }
  const auto unslashed = [](std::string text) { return text.erase(text.find_last_not_of('/') + 1); };
  PublicUrl read{unslashed(url), lower_case(host), unslashed(g_uri_get_path(uri.get()))};
  if (read.host == "0.0.0.0" || read.host == "::")
    throw InvalidSetting("public_url", "must name a host that others can reach, not " + quote(read.host));
  return read;
}

std::string read_link_key(const std::filesystem::path& file) {
  constexpr std::size_t shortest = 16;
  auto key = read_password_file(file);
  if (key.size() >= shortest) return key;
  throw Error(ErrorCode::invalid_argument,
              fmt::format("{} must hold a key of at least {} characters; 'openssl rand -hex 32' makes one",
                          file.string(), shortest));
}

}  // namespace ocelli
