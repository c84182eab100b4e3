#pragma once

#include <array>
#include <cstddef>
#include <string_view>

namespace ocelli {

// `other` is whatever else GStreamer can decode, or raw video; only software takes it. It stays last. What
// there is to know about a codec is in its row in pipeline/media/codec_traits.cpp.
enum class Codec { h264, h265, mjpeg, other };
inline constexpr std::array codec_names = {"h264", "h265", "mjpeg", "other"};
static_assert(codec_names.size() == static_cast<std::size_t>(Codec::other) + 1);

constexpr std::string_view to_string(Codec codec) {
  return codec_names.at(static_cast<std::size_t>(codec));
}

// All but `other`.
inline constexpr auto known_codecs = [] {
  std::array<Codec, codec_names.size() - 1> codecs{};
  for (std::size_t i = 0; i < codecs.size(); ++i) codecs.at(i) = static_cast<Codec>(i);
  return codecs;
}();

}  // namespace ocelli
