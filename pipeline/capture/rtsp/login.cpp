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

// A camera that calls a fresh nonce stale more often than this means that the password is wrong.
constexpr int max_stale_nonces = 2;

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

std::optional<DigestHash> hash_named(const std::string& algorithm) {
  if (algorithm.empty() || algorithm == "md5" || algorithm == "md5-sess") return DigestHash::md5;
  if (algorithm == "sha-256" || algorithm == "sha-256-sess") return DigestHash::sha256;
  return std::nullopt;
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

std::vector<Login::Challenge> Login::challenges_in(const Message& reply) {
  std::vector<Challenge> challenges;
  for (auto& [scheme, fields] : offers_in(reply.list("www-authenticate"))) {
    const auto hash =
        scheme == "digest" ? hash_named(absl::AsciiStrToLower(fields["algorithm"])) : std::nullopt;
    if (hash) challenges.push_back({hash == DigestHash::md5 ? 2 : 3, hash, std::move(fields)});
    if (scheme == "basic") challenges.push_back({.strength = 1});
  }
  return challenges;
}

Login::Challenge Login::best_challenge() const {
  const auto best = std::ranges::max_element(offered_, {}, [&](const Challenge& each) {
    return std::pair(each.hash && each.hash == hash(), each.strength);
  });
  return best == offered_.end() ? Challenge{} : *best;
}

bool Login::has_choice() const {
  return std::ranges::count(offered_, std::optional(DigestHash::md5), &Challenge::hash) > 0 &&
         std::ranges::count(offered_, std::optional(DigestHash::sha256), &Challenge::hash) > 0;
}

void Login::choose(std::vector<DigestHash> hashes) {
  hashes_ = std::move(hashes);
  challenge_ = best_challenge();
}

std::optional<DigestHash> Login::hash() const {
  return hashes_.empty() ? std::nullopt : std::optional(hashes_.front());
}

std::string Login::sign(const std::string& method, const std::string& uri) {
  return challenge_.hash ? digest_answer(method, uri)
                         : "Basic " + absl::Base64Escape(user_ + ':' + password_);
}

bool Login::should_retry(const Message& reply) {
  if (reply.status == 401) return hear_challenge(reply);
  if (!challenged()) return false;
  if (reply.status == 403 && !ever_accepted_) {
    refused_ = true;
    challenge_ = {};
  } else {
    hear_acceptance(reply);
  }
  return false;
}

void Login::hear_acceptance(const Message& reply) {
  accepted_ = ever_accepted_ = true;
  stale_nonces_ = 0;
  if (reply.ok() && hashes_.size() > 1) hashes_.resize(1);
  Fields news = offers_in(reply.header("authentication-info")).front().second;
  if (!news["nextnonce"].empty() && news["nextnonce"] != challenge_.fields["nonce"]) {
    challenge_.fields["nonce"] = news["nextnonce"];
    uses_ = 0;
  }
}

bool Login::hear_challenge(const Message& reply) {
  offered_ = challenges_in(reply);
  // Some cameras change their nonce without calling the old one stale.
  if (challenged() && !std::exchange(accepted_, false)) {
    if (absl::AsciiStrToLower(best_challenge().fields["stale"]) == "true") {
      refused_ = ++stale_nonces_ > max_stale_nonces;
    } else if (hashes_.size() > 1 && has_choice()) {
      hashes_.erase(hashes_.begin());
    } else {
      refused_ = true;
    }
  }
  challenge_ = has_credentials() && !refused_ ? best_challenge() : Challenge{};
  uses_ = 0;
  return challenged();
}

// RFC 7616, section 3.4.
std::string Login::digest_answer(const std::string& method, const std::string& uri) {
  auto& fields = challenge_.fields;
  const std::string algorithm = absl::AsciiStrToLower(fields["algorithm"]);
  const GChecksumType type = challenge_.hash == DigestHash::sha256 ? G_CHECKSUM_SHA256 : G_CHECKSUM_MD5;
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
