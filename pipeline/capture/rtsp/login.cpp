#include "pipeline/capture/rtsp/login.h"

#include <absl/strings/ascii.h>
#include <absl/strings/escaping.h>
#include <fmt/core.h>

#include <algorithm>
#include <utility>
#include <vector>

#include "pipeline/media/gst/owner.h"

namespace ocelli::rtsp {
namespace {

// A scheme, in lower case, and its fields.
using Offer = std::pair<std::string, std::map<std::string, std::string>>;

void skip_any_of(std::string_view& text, std::string_view characters) {
  text.remove_prefix(std::min(text.find_first_not_of(characters), text.size()));
}

std::string take_until(std::string_view& text, std::string_view separators) {
  std::string taken(text.substr(0, text.find_first_of(separators)));
  text.remove_prefix(taken.size());
  return taken;
}

std::string take_value(std::string_view& text) {
  skip_any_of(text, " ");
  if (!text.starts_with('"')) return take_until(text, ", ");
  std::string value;
  std::size_t at = 1;
  for (; at < text.size() && text[at] != '"'; ++at) {
    if (text[at] == '\\' && at + 1 < text.size()) ++at;
    value += text[at];
  }
  text.remove_prefix(std::min(at + 1, text.size()));
  return value;
}

// RFC 9110, section 11.6.1, with or without its commas. Fields before any scheme are the first offer's.
std::vector<Offer> offers_in(std::string_view text) {
  std::vector<Offer> offers(1);
  while (skip_any_of(text, ", ;"), !text.empty()) {
    std::string word = absl::AsciiStrToLower(take_until(text, ", ="));
    skip_any_of(text, " ");
    if (text.starts_with('=')) {
      text.remove_prefix(1);
      offers.back().second[word] = take_value(text);
    } else if (word == "basic" || word == "digest" || word == "bearer" || word == "negotiate") {
      offers.emplace_back().first = std::move(word);
    }
  }
  return offers;
}

int strength_of_digest(const std::string& algorithm) {
  if (algorithm.empty() || algorithm == "md5" || algorithm == "md5-sess") return 2;
  return algorithm == "sha-256" || algorithm == "sha-256-sess" ? 3 : 0;
}

std::string in_quotes(std::string_view text) {
  std::string quoted = "\"";
  for (const char c : text) {
    if (c == '"' || c == '\\') quoted += '\\';
    if (!g_ascii_iscntrl(c)) quoted += c;
  }
  return quoted + '"';
}

}  // namespace

Login::Challenge Login::strongest_challenge(const Message& reply) {
  Challenge strongest;
  for (auto& [scheme, fields] : offers_in(reply.list("www-authenticate"))) {
    Challenge challenge{scheme == "basic" ? 1 : 0, scheme == "digest", std::move(fields)};
    if (challenge.digest) {
      challenge.strength = strength_of_digest(absl::AsciiStrToLower(challenge.fields["algorithm"]));
    }
    if (challenge.strength > strongest.strength) strongest = std::move(challenge);
  }
  return strongest;
}

std::string Login::sign(const std::string& method, const std::string& uri) {
  return challenge_.digest ? digest_answer(method, uri)
                           : "Basic " + absl::Base64Escape(user_ + ':' + password_);
}

bool Login::should_retry(const Message& reply) {
  const bool was_signed = challenged();
  if (reply.status != 401) {
    accepted_ = was_signed;
    Fields news = offers_in(reply.header("authentication-info")).front().second;
    if (!news["nextnonce"].empty() && news["nextnonce"] != challenge_.fields["nonce"]) {
      challenge_.fields["nonce"] = news["nextnonce"];
      uses_ = 0;
    }
    return false;
  }
  Challenge next = strongest_challenge(reply);
  // Some cameras change their nonce without calling the old one stale.
  const bool expired =
      std::exchange(accepted_, false) || absl::AsciiStrToLower(next.fields["stale"]) == "true";
  refused_ = refused_ || (was_signed && !expired);
  const bool retry = has_credentials() && next.strength > 0 && !refused_;
  challenge_ = retry ? std::move(next) : Challenge{};
  uses_ = 0;
  return retry;
}

// RFC 7616, section 3.4.
std::string Login::digest_answer(const std::string& method, const std::string& uri) {
  auto& fields = challenge_.fields;
  const std::string algorithm = absl::AsciiStrToLower(fields["algorithm"]);
  const GChecksumType type = algorithm.starts_with("sha-256") ? G_CHECKSUM_SHA256 : G_CHECKSUM_MD5;
  const auto hash = [&](const std::string& text) {
    return std::string(gst::Owner<char>(g_compute_checksum_for_string(type, text.c_str(), -1)).get());
  };
  std::string answer = fmt::format("Digest username={}, realm={}, nonce={}, uri={}", in_quotes(user_),
                                   in_quotes(fields["realm"]), in_quotes(fields["nonce"]), in_quotes(uri));
  std::string secret = hash(fmt::format("{}:{}:{}", user_, fields["realm"], password_));
  std::string nonces = fields["nonce"];
  if (!fields["qop"].empty()) {
    const std::string ours = fmt::format("{:08x}{:08x}", g_random_int(), g_random_int());
    if (algorithm.ends_with("-sess")) secret = hash(fmt::format("{}:{}:{}", secret, nonces, ours));
    nonces += fmt::format(":{:08x}:{}:auth", ++uses_, ours);
    answer += fmt::format(", qop=auth, nc={:08x}, cnonce=\"{}\"", uses_, ours);
  }
  answer +=
      ", response=" + in_quotes(hash(fmt::format("{}:{}:{}", secret, nonces, hash(method + ':' + uri))));
  if (!fields["algorithm"].empty()) answer += ", algorithm=" + fields["algorithm"];
  if (fields.contains("opaque")) answer += ", opaque=" + in_quotes(fields["opaque"]);
  return answer;
}

}  // namespace ocelli::rtsp
