#pragma once

#include <array>
#include <cstdint>
#include <string>

#include "vision/stream_info.h"

namespace ocelli {

// What a device's hardware decodes of one codec. By default, nothing.
struct CodecCaps {
  Size smallest;
  Size largest;
  std::int64_t max_pixels = 0;
  std::string lack;  // why it takes none, if there is more to say than that

  // For a device of which only the longest side is known.
  static CodecCaps up_to(int side) {
    return {.smallest = {1, 1}, .largest = {side, side}, .max_pixels = Size{side, side}.pixels()};
  }
  bool operator==(const CodecCaps&) const = default;
};

// What a device's hardware decodes, which is only ever 8-bit 4:2:0. The driver may still refuse a stream.
class DecoderCaps {
 public:
  CodecCaps& operator[](Codec codec) { return codecs_.at(static_cast<std::size_t>(codec)); }
  const CodecCaps& operator[](Codec codec) const { return codecs_.at(static_cast<std::size_t>(codec)); }

  bool takes(const StreamInfo& stream) const;
  // Why it does not take the stream; empty if it does.
  std::string refusal(const StreamInfo& stream) const;
  // Throws `unsupported`, with the refusal.
  void require(const StreamInfo& stream) const;

  bool operator==(const DecoderCaps&) const = default;

 private:
  std::array<CodecCaps, codec_names.size()> codecs_;
};

// The driver allows only so many hardware decoders, so where they would run out, streams of one codec and
// size share them. Past this many surfaces in one decoder, the driver silently gives wrong pictures.
inline constexpr int shared_decoder_surfaces = 16;
// One engine serves a decoder at a time, and must keep up with all its streams.
inline constexpr std::int64_t shared_decoder_pixels = 12'000'000;

// How many such streams fit one decoder; 1 if they cannot share.
int streams_per_shared_decoder(const StreamInfo& stream);

// What the operator asks for. `automatic` takes the device's hardware where it can, and software otherwise.
enum class DecoderChoice { automatic, hardware, software };

// How a stream's next decoder is to be opened.
struct DecoderPlan {
  DecoderChoice choice = DecoderChoice::automatic;
  bool shared = false;  // in hardware, it takes turns on a decoder with others
};

// Where a stream is decoded. `hardware` is a decoder of its own, and `shared` one that it takes turns on.
enum class DecodeRoute { none, hardware, shared, software };

constexpr bool in_hardware(DecodeRoute route) {
  return route == DecodeRoute::hardware || route == DecodeRoute::shared;
}

// `hardware` stands for either kind of hardware decoder. It is `none` where the choice is hardware and the
// caps refuse.
DecodeRoute choose_route(const DecoderCaps& caps, const StreamInfo& stream, DecoderChoice choice);

}  // namespace ocelli
