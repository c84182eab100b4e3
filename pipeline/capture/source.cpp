#include "pipeline/capture/source.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <optional>
#include <vector>

#include "pipeline/base/host_port.h"
#include "pipeline/media/gst/owner.h"
#include "vision/error.h"

namespace ocelli {
namespace {

constexpr std::size_t npos = std::string_view::npos;
constexpr std::size_t max_uri_bytes = 4096;

[[noreturn]] void refuse(const std::string& fault) {
  throw Error(ErrorCode::invalid_argument, fault);
}

// In lower case; empty for a plain path.
std::string scheme_of(std::string_view uri) {
  const gst::Owner<char> scheme(g_uri_parse_scheme(std::string(uri).c_str()));
  return scheme && uri.substr(uri.find(':')).starts_with("://") ? absl::AsciiStrToLower(scheme.get()) : "";
}

std::optional<SourceKind> kind_of(std::string_view scheme) {
  if (scheme == "rtsp" || scheme == "rtsps") return SourceKind::rtsp;
  if (scheme == "http" || scheme == "https") return SourceKind::http;
  if (scheme == "v4l2") return SourceKind::v4l2;
  return scheme == "file" ? std::optional(SourceKind::file) : std::nullopt;
}

// The host, if `text` is a host with an optional port, and then nothing, a path or a query.
std::optional<std::string> leading_host(std::string_view text) {
  const auto address = split_host_port(text.substr(0, text.find_first_of("/?")));
  return address && address->port != 0 ? std::optional(address->host) : std::nullopt;
}

// Where the host starts in what follows "://". GUri cannot say: a password typed raw may hold any of @ / ? #,
// and so may a path. An @ is passed over only if what follows it is a doubtful host and a later one could be
// the separator.
std::optional<std::size_t> host_start(std::string_view rest) {
  if (leading_host(rest)) return 0;
  std::optional<std::size_t> start;
  for (std::size_t at = rest.find('@'); at != npos; at = rest.find('@', at + 1)) {
    const std::string_view tail = rest.substr(at + 1);
    const auto host = leading_host(tail);
    if (!host) continue;
    start = at + 1;
    const bool next_is_in_a_query = tail.find('=', tail.find('?')) < tail.find('@');
    if (host->find_first_of(".:") != npos || *host == "localhost" || next_is_in_a_query) break;
  }
  return start;
}

// Text that is not well-formed percent-encoding was typed raw.
std::string decoded(std::string_view text) {
  const std::string raw(text);
  const gst::Owner<char> plain(g_uri_unescape_string(raw.c_str(), nullptr));
  return plain ? plain.get() : raw;
}

std::string decoded_credential(std::string_view text) {
  return text.find_first_of("@/?# ") == npos ? decoded(text) : std::string(text);
}

void hide(std::vector<bool>& hidden, std::size_t from, std::size_t to) {
  for (std::size_t i = from; i < std::min(to, hidden.size()); ++i) hidden[i] = true;
}

// Errs on the side of hiding: everything from the user's colon to the last @.
void hide_password(std::string_view uri, std::vector<bool>& hidden) {
  if (uri.starts_with('/') || scheme_of(uri) == "file") return;
  const std::size_t first = uri.find(':');
  if (first == npos) return;
  const bool ends_scheme =
      !scheme_of(uri).empty() || kind_of(absl::AsciiStrToLower(std::string(uri.substr(0, first))));
  const std::size_t colon = ends_scheme ? uri.find(':', first + 1) : first;
  if (colon == npos) return;
  if (const std::size_t at = uri.rfind('@'); at != npos) {
    hide(hidden, colon + 1, at);
  } else if (ends_scheme && !leading_host(uri.substr(uri.find_first_not_of('/', first + 1)))) {
    hide(hidden, colon + 1, npos);  // what is no port is a password whose host was left out
  }
}

// Errs on the side of hiding: any name with one of these in it, such as apikey, unless that is only part of a
// word that is known to be harmless.
bool names_a_secret(std::string name) {
  constexpr std::array secrets = {"pass", "pw", "psw", "secret", "token", "key", "auth", "sig", "credential"};
  constexpr std::array harmless = {"keyframe", "key_frame", "key-frame",   "keyint",   "key_int", "key-int",
                                   "keyword",  "keyboard",  "keypad",      "keystone", "hotkey",  "signal",
                                   "design",   "assign",    "passthrough", "passthru", "bypass",  "passive"};
  if (name.find("passw") != npos || name.find("signature") != npos) return true;
  for (const char* word : harmless) absl::StrReplaceAll({{word, " "}}, &name);
  return std::ranges::any_of(secrets, [&](const char* secret) { return name.find(secret) != npos; });
}

// Cameras take secrets as parameters in the query, and in the path too.
void hide_parameters(std::string_view uri, std::vector<bool>& hidden) {
  const std::string lower = absl::AsciiStrToLower(std::string(uri));
  std::size_t name_start = 0;
  for (std::size_t at = lower.find_first_of("/?&;="); at != npos; at = lower.find_first_of("/?&;=", at + 1)) {
    const std::string name = lower.substr(name_start, at - name_start);
    name_start = at + 1;
    if (lower[at] == '=' && names_a_secret(name)) hide(hidden, at + 1, lower.find('&', at));
  }
}

}  // namespace

SourceKind source_kind(std::string_view uri) {
  if (uri.empty()) refuse("the URI is empty");
  if (uri.size() > max_uri_bytes) refuse(fmt::format("the URI is longer than {} bytes", max_uri_bytes));
  if (std::ranges::any_of(uri, [](char c) { return g_ascii_iscntrl(c); })) {
    refuse("the URI holds a line break or another control character");
  }
  const std::string scheme = scheme_of(uri);
  if (scheme.empty()) {
    const std::string word = absl::AsciiStrToLower(std::string(uri.substr(0, uri.find(':'))));
    if (uri.find("://") != npos || (word.size() < uri.size() && kind_of(word))) {
      refuse("the URI must start with a scheme and ://, as in rtsp://host/path");
    }
    return SourceKind::file;
  }
  const auto kind = kind_of(scheme);
  if (!kind)
    refuse(fmt::format("unknown scheme '{:.20}': use rtsp, rtsps, http, https, v4l2 or file", scheme));

  const std::string_view rest = uri.substr(scheme.size() + 3);
  if (*kind == SourceKind::file || *kind == SourceKind::v4l2) {
    if (!rest.starts_with('/')) refuse(fmt::format("the URI needs an absolute path: {}:///path", scheme));
    return *kind;
  }
  const auto start = host_start(rest);
  if (!start) refuse("the URI needs a host, and a port from 1 to 65535 if it has one");
  if (rest.find(' ', *start) != npos) refuse("the URI holds a space: write it as %20");
  return *kind;
}

std::string source_path(std::string_view uri) {
  const std::string scheme = scheme_of(uri);
  return scheme.empty() ? std::string(uri) : decoded(uri.substr(scheme.size() + 3));
}

Source split_credentials(Source source) {
  const std::string scheme = scheme_of(source.uri);
  if (kind_of(scheme) != SourceKind::rtsp && kind_of(scheme) != SourceKind::http) return source;
  const std::string rest = source.uri.substr(scheme.size() + 3);
  const std::size_t start = host_start(rest).value_or(0);
  source.uri = scheme + "://" + rest.substr(start);
  if (start == 0) return source;

  const std::string_view credentials = std::string_view(rest).substr(0, start - 1);
  const std::size_t colon = credentials.find(':');
  if (source.user.empty()) source.user = decoded_credential(credentials.substr(0, colon));
  if (source.password.empty() && colon != npos)
    source.password = decoded_credential(credentials.substr(colon + 1));
  return source;
}

std::string redact_uri(std::string_view uri) {
  std::vector<bool> hidden(uri.size());
  hide_password(uri, hidden);
  hide_parameters(uri, hidden);
  std::string shown;
  for (std::size_t i = 0; i < uri.size(); ++i) {
    if (!hidden[i]) shown += uri[i];
    if (hidden[i] && !hidden[i - 1]) shown += "***";
  }
  return shown;
}

}  // namespace ocelli
