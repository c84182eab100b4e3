#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>

#include "vision/codec.h"
#include "vision/colorimetry.h"
#include "vision/frame.h"
#include "vision/stream_info.h"
#include "vision/time.h"

namespace ocelli {

// What a decoder is opened for.
struct StreamFormat {
  Codec codec = Codec::other;
  Size size;                // as displayed
  double declared_fps = 0;  // 0 when the stream does not say; cameras often say wrong
  std::string description;  // GStreamer's caps, from which a software decoder is built
  // The rest is as the sequence parameter set declares.
  int reference_frames = 0;  // the most that are kept beside the one being decoded; 0 when unknown
  Chroma chroma = Chroma::yuv420;
  int bit_depth = 8;
  bool interlaced = false;
  // The most pictures that are decoded before one and shown after it; empty when the stream does not say.
  std::optional<int> reorder_frames;
  bool allows_b_frames = false;  // by its profile, and by the pictures that it may keep or reorder
  Colorimetry colorimetry;

  bool operator==(const StreamFormat&) const = default;
};

// The coded data of one picture. H.264 and H.265 are in Annex B form, with parameter sets before every
// keyframe.
struct AccessUnit {
  std::span<const std::uint8_t> bytes;
  std::shared_ptr<const void> owner;           // keeps `bytes` alive
  std::shared_ptr<const StreamFormat> format;  // never null; it changes only at a keyframe
  MediaTime time{};                            // of presentation, as the stream has it: it may jump
  Instant arrival;
  bool keyframe = false;  // a decoder can start here
  // Of a keyframe that refreshes the picture gradually: for a decoder that starts here, so many access units,
  // this one included, give pictures that are not yet whole.
  int recovery_frames = 0;
  // It follows a keyframe of an open group of pictures and is shown before it, so a decoder that started at
  // that keyframe cannot decode it.
  bool leading = false;
  bool disposable = false;  // no other picture refers to it
  bool b_frame = false;
  // Of a frame that is coded as two field pictures: so many of `bytes`, at their end, are the second.
  std::size_t second_field_bytes = 0;
};

// A picture that is still the decoder's, valid only during the call that offers it.
class DecodedPicture {
 public:
  virtual ~DecodedPicture() = default;

  virtual FrameLayout layout() const = 0;
  virtual MediaTime time() const = 0;
  // `to` has this picture's layout and lies in the decoder's memory(). It is complete on return.
  virtual void copy_to(MutableFrameView to) const = 0;
  // The same, but `to` must be left alone until the decoder's await_copies() returns, or the decoder is gone.
  virtual void start_copy(MutableFrameView to) const { copy_to(to); }
};

// Turns one stream's access units into pictures, in display order, on the caller's thread. One thread at a
// time. The first access unit is a keyframe, and decoding it may take a tenth of a second, as may
// destruction.
class Decoder {
 public:
  using PictureHandler = std::function<void(const DecodedPicture&)>;

  virtual ~Decoder() = default;

  virtual Memory memory() const = 0;
  // Whether it takes turns with other streams on one of the driver's decoders. Known after a keyframe.
  virtual bool shared() const { return false; }
  // Throws `damaged` for an access unit that cannot be decoded, after which a keyframe may follow;
  // `unsupported` or `resource_exhausted` when this decoder cannot serve the stream at all. What `handler`
  // throws passes through.
  virtual void decode(const AccessUnit& unit, const PictureHandler& handler) = 0;
  // Gives up the pictures held back for reordering. A keyframe may follow.
  virtual void flush(const PictureHandler& handler) = 0;

  // decode() in steps, between which a thread can serve other streams instead of waiting for the hardware.
  // Either may offer pictures and throw, and finish() follows each start() that has not thrown.
  virtual void start(const AccessUnit& unit, const PictureHandler& handler) { decode(unit, handler); }
  virtual void finish(const PictureHandler&) {}
  virtual void await_copies() {}
  // Whether finish() or await_copies(), whichever is next, would wait for the hardware. It is only a hint.
  virtual bool busy() const { return false; }
};

}  // namespace ocelli
