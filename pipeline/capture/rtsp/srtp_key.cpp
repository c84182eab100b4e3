#include "pipeline/capture/rtsp/srtp_key.h"

#include <absl/strings/escaping.h>
#include <fmt/core.h>
#include <gst/sdp/gstmikey.h>
#include <unistd.h>

#include "pipeline/capture/rtsp/mikey.h"
#include "pipeline/media/gst/graph.h"
#include "vision/error.h"

namespace ocelli::rtsp {
namespace {

constexpr std::size_t key_bytes = 30;  // of AES-128, with its salt

using OwnMikey =
    std::unique_ptr<GstMIKEYMessage, decltype([](auto* message) { gst_mikey_message_unref(message); })>;

// What follows `opening`, up to the first character that is not Base64.
std::string decoded_after(std::string_view text, std::string_view opening) {
  const std::size_t at = text.find(opening);
  if (at == text.npos) return "";
  text.remove_prefix(at + opening.size());
  std::string bytes;
  return absl::Base64Unescape(std::string(text.substr(0, text.find_first_of("\";|, "))), &bytes) ? bytes : "";
}

// Its length tells the cipher.
std::optional<SrtpKey> aes_key(const std::string& bytes, bool short_tags) {
  static const std::map<std::size_t, const char*> ciphers = {
      {key_bytes, "aes-128-icm"}, {46, "aes-256-icm"}, {28, "aes-128-gcm"}, {44, "aes-256-gcm"}};
  if (!ciphers.contains(bytes.size())) return std::nullopt;
  const char* cipher = ciphers.at(bytes.size());
  const bool has_own_tags = std::string_view(cipher).ends_with("gcm");
  const char* tags = has_own_tags ? "null" : "hmac-sha1-80";
  gst::initialise();
  const gst::Owner<GstBuffer> key(gst_buffer_new_memdup(bytes.data(), bytes.size()));
  return SrtpKey{gst::Owner<GstCaps>(gst_caps_new_simple(
      "application/x-srtp", "srtp-key", GST_TYPE_BUFFER, key.get(), "srtp-cipher", G_TYPE_STRING, cipher,
      "srtp-auth", G_TYPE_STRING, short_tags && !has_own_tags ? "hmac-sha1-32" : tags, "srtcp-cipher",
      G_TYPE_STRING, cipher, "srtcp-auth", G_TYPE_STRING, tags, nullptr))};
}

}  // namespace

std::optional<SrtpKey> key_from_mikey(std::string_view text) {
  const auto mikey = read_mikey(decoded_after(text, text.starts_with("mikey ") ? "mikey " : "data=\""));
  auto key = mikey ? aes_key(mikey->key, mikey->short_tags) : std::nullopt;
  if (key) key->rollovers = mikey->rollovers;
  return key;
}

std::optional<SrtpKey> key_from_crypto(std::string_view attribute) {
  const std::string bytes = decoded_after(attribute, "inline:");
  if (bytes.size() != key_bytes || attribute.find("AES_CM_128_HMAC_SHA1_") == attribute.npos)
    return std::nullopt;
  return aes_key(bytes, attribute.find("SHA1_32") != attribute.npos);
}

SrtpKey random_key() {
  std::string bytes(key_bytes, '\0');
  if (getentropy(bytes.data(), bytes.size()) != 0) {
    throw Error(ErrorCode::unsupported, "the system gives no random numbers for a key");
  }
  return aes_key(bytes, false).value();
}

std::string key_management(const SrtpKey& key, std::uint32_t ssrc, const std::string& uri) {
  const OwnMikey message(gst_mikey_message_new_from_caps(key.caps.get()));
  gst_mikey_message_add_cs_srtp(message.get(), 0, ssrc, 0);
  const gst::Owner<char> text(gst_mikey_message_base64_encode(message.get()));
  return fmt::format(R"(prot=mikey;uri="{}";data="{}")", uri, text.get());
}

}  // namespace ocelli::rtsp
