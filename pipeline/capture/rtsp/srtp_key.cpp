#include "pipeline/capture/rtsp/srtp_key.h"

#include <absl/strings/escaping.h>
#include <fmt/core.h>
#include <gst/sdp/gstmikey.h>
#include <unistd.h>

#include "pipeline/media/gst/graph.h"
#include "vision/error.h"

namespace ocelli::rtsp {
namespace {

constexpr std::size_t key_bytes = 30;  // of AES-128, with its salt

using Mikey =
    std::unique_ptr<GstMIKEYMessage, decltype([](auto* message) { gst_mikey_message_unref(message); })>;

// What follows `opening`, up to the first character that is not Base64.
std::string decoded_after(std::string_view text, std::string_view opening) {
  const std::size_t at = text.find(opening);
  if (at == text.npos) return "";
  text.remove_prefix(at + opening.size());
  std::string bytes;
  return absl::Base64Unescape(std::string(text.substr(0, text.find_first_of("\";|, "))), &bytes) ? bytes : "";
}

SrtpKey aes_key(const std::string& bytes, const char* authentication) {
  gst::initialise();
  const gst::Owner<GstBuffer> key(gst_buffer_new_memdup(bytes.data(), bytes.size()));
  return {gst::Owner<GstCaps>(gst_caps_new_simple(
      "application/x-srtp", "srtp-key", GST_TYPE_BUFFER, key.get(), "srtp-cipher", G_TYPE_STRING,
      "aes-128-icm", "srtp-auth", G_TYPE_STRING, authentication, "srtcp-cipher", G_TYPE_STRING, "aes-128-icm",
      "srtcp-auth", G_TYPE_STRING, "hmac-sha1-80", nullptr))};
}

}  // namespace

std::optional<SrtpKey> key_from_mikey(std::string_view text) {
  const std::string bytes = decoded_after(text, text.starts_with("mikey ") ? "mikey " : "data=\"");
  if (bytes.empty()) return std::nullopt;
  gst::initialise();
  const Mikey message(gst_mikey_message_new_from_data(bytes.data(), bytes.size(), nullptr, nullptr));
  SrtpKey key{gst::Owner<GstCaps>(gst_caps_new_empty_simple("application/x-srtp"))};
  if (!message || !gst_mikey_message_to_caps(message.get(), key.caps.get()) ||
      !gst_structure_has_field(gst_caps_get_structure(key.caps.get(), 0), "srtp-key")) {
    return std::nullopt;
  }
  for (unsigned i = 0; i < gst_mikey_message_get_n_cs(message.get()); ++i) {
    const GstMIKEYMapSRTP* stream = gst_mikey_message_get_cs_srtp(message.get(), i);
    key.rollovers[stream->ssrc] = stream->roc;
  }
  return key;
}

std::optional<SrtpKey> key_from_crypto(std::string_view attribute) {
  const std::string bytes = decoded_after(attribute, "inline:");
  if (bytes.size() != key_bytes || attribute.find("AES_CM_128_HMAC_SHA1_") == attribute.npos)
    return std::nullopt;
  return aes_key(bytes, attribute.find("SHA1_32") == attribute.npos ? "hmac-sha1-80" : "hmac-sha1-32");
}

SrtpKey random_key() {
  std::string bytes(key_bytes, '\0');
  if (getentropy(bytes.data(), bytes.size()) != 0) {
    throw Error(ErrorCode::unsupported, "the system gives no random numbers for a key");
  }
  return aes_key(bytes, "hmac-sha1-80");
}

std::string key_management(const SrtpKey& key, std::uint32_t ssrc, const std::string& uri) {
  const Mikey message(gst_mikey_message_new_from_caps(key.caps.get()));
  gst_mikey_message_add_cs_srtp(message.get(), 0, ssrc, 0);
  const gst::Owner<char> text(gst_mikey_message_base64_encode(message.get()));
  return fmt::format(R"(prot=mikey;uri="{}";data="{}")", uri, text.get());
}

}  // namespace ocelli::rtsp
