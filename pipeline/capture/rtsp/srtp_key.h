#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "pipeline/media/gst/owner.h"

namespace ocelli::rtsp {

// With which one side of a session encrypts.
struct SrtpKey {
  gst::Owner<GstCaps> caps;  // the key and its ciphers, as GStreamer's SRTP elements take them
  std::map<std::uint32_t, std::uint32_t> rollovers;  // how often each SSRC's sequence numbers have wrapped
};

// From a MIKEY message, in a description's key-mgmt attribute or a KeyMgmt header (RFC 4567).
std::optional<SrtpKey> key_from_mikey(std::string_view text);
// From a description's crypto attribute (RFC 4568).
std::optional<SrtpKey> key_from_crypto(std::string_view attribute);

SrtpKey random_key();
// The KeyMgmt header's value that gives the camera our key.
std::string key_management(const SrtpKey& key, std::uint32_t ssrc, const std::string& uri);

}  // namespace ocelli::rtsp
