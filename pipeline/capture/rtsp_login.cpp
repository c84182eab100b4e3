#include "pipeline/capture/rtsp_login.h"

#include <absl/strings/ascii.h>
#include <absl/strings/escaping.h>
#include <fmt/core.h>

#include <utility>

#include "pipeline/media/gst/owner.h"

namespace ocelli {
namespace {

int strength_of_digest(const std::string& algorithm) {
  if (algorithm.empty() || algorithm == "md5") return 2;
  return algorithm == "sha-256" ? 3 : 0;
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

RtspLogin::Challenge RtspLogin::strongest_challenge(GstRTSPMessage* reply) {
  Challenge strongest;
  GstRTSPAuthCredential** offers =
      gst_rtsp_message_parse_auth_credentials(reply, GST_RTSP_HDR_WWW_AUTHENTICATE);
  for (auto** offer = offers; offer && *offer; ++offer) {
    Challenge challenge{.digest = (*offer)->scheme == GST_RTSP_AUTH_DIGEST};
    for (auto** field = (*offer)->params; field && *field; ++field) {
      if ((*field)->value) challenge.fields[absl::AsciiStrToLower((*field)->name)] = (*field)->value;
    }
    challenge.strength =
        challenge.digest ? strength_of_digest(absl::AsciiStrToLower(challenge.fields["algorithm"])) : 1;
    if (challenge.strength > strongest.strength) strongest = std::move(challenge);
  }
  gst_rtsp_auth_credentials_free(offers);
  return strongest;
}

void RtspLogin::sign(GstRTSPMessage* request) {
  gst_rtsp_message_remove_header(request, GST_RTSP_HDR_AUTHORIZATION, -1);
  if (challenge_.strength == 0) return;

  const auto& line = request->type_data.request;
  const std::string answer = challenge_.digest ? digest_answer(gst_rtsp_method_as_text(line.method), line.uri)
                                               : "Basic " + absl::Base64Escape(user_ + ':' + password_);
  gst_rtsp_message_add_header(request, GST_RTSP_HDR_AUTHORIZATION, answer.c_str());
}

bool RtspLogin::should_retry(GstRTSPMessage* reply) {
  const bool was_signed = challenge_.strength > 0;
  if (reply->type_data.response.code != GST_RTSP_STS_UNAUTHORIZED) {
    accepted_ = was_signed;
    return false;
  }
  Challenge next = strongest_challenge(reply);
  // Some cameras change their nonce without calling the old one stale.
  const bool expired =
      std::exchange(accepted_, false) || absl::AsciiStrToLower(next.fields["stale"]) == "true";
  const bool retry = has_credentials() && next.strength > 0 && (!was_signed || expired);
  challenge_ = retry ? std::move(next) : Challenge{};
  uses_ = 0;
  return retry;
}

// RFC 7616, section 3.4.
std::string RtspLogin::digest_answer(const std::string& method, const std::string& uri) {
  auto& fields = challenge_.fields;
  const GChecksumType type =
      absl::AsciiStrToLower(fields["algorithm"]) == "sha-256" ? G_CHECKSUM_SHA256 : G_CHECKSUM_MD5;
  const auto hash = [&](const std::string& text) {
    return std::string(gst::Owner<char>(g_compute_checksum_for_string(type, text.c_str(), -1)).get());
  };
  std::string answer = fmt::format("Digest username={}, realm={}, nonce={}, uri={}", in_quotes(user_),
                                   in_quotes(fields["realm"]), in_quotes(fields["nonce"]), in_quotes(uri));
  std::string nonces = fields["nonce"];
  if (!fields["qop"].empty()) {
    const std::string ours = fmt::format("{:08x}{:08x}", g_random_int(), g_random_int());
    nonces += fmt::format(":{:08x}:{}:auth", ++uses_, ours);
    answer += fmt::format(", qop=auth, nc={:08x}, cnonce=\"{}\"", uses_, ours);
  }
  const std::string secret = hash(fmt::format("{}:{}:{}", user_, fields["realm"], password_));
  answer +=
      ", response=" + in_quotes(hash(fmt::format("{}:{}:{}", secret, nonces, hash(method + ':' + uri))));
  if (!fields["algorithm"].empty()) answer += ", algorithm=" + fields["algorithm"];
  if (fields.contains("opaque")) answer += ", opaque=" + in_quotes(fields["opaque"]);
  return answer;
}

}  // namespace ocelli
