#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "pipeline/media/profile.h"
#include "vision/decoder.h"

namespace ocelli {

enum class RateControl {
  best_picture,  // for about the bit rate; MJPEG has a fixed quality, whatever that is
  steady,        // as a camera spends its bits
  bursts,        // the same, but keyframes take several times their usual share
  quick,         // at a steady quality, up to the bit rate, in the least time and on one thread
};

// How H.264 and H.265 renew the picture after their first keyframe.
enum class Refresh {
  idr,
  open_gop,
  gradual,  // with no intra picture
};

// The defaults make a stream that is laid out like a camera's.
struct EncoderOptions {
  StreamInfo profile;         // its references and B-frames are not looked at
  int keyframe_interval = 0;  // in frames; 0 makes it two seconds
  int b_frames = 0;
  int reference_frames = 1;
  int slices = 1;
  Refresh refresh = Refresh::idr;
  bool reorder_hint = false;  // whether H.264 says how far it reorders pictures, as few cameras do
  RateControl rate_control = RateControl::best_picture;
  double noise = 0;  // the standard deviation of what is added to every picture, in gray levels
  std::optional<Colorimetry> colorimetry;  // to declare; without one, what is usual for the size
};

// A gray or NV12 host frame, which is scaled if it is not of the profile's size.
struct TimedFrame {
  Image image;
  MediaTime time{};
};

// Encodes frames into access units in decoding order, the same every time up to 640x480. H.264 and H.265
// cannot hold an odd side, so they repeat the last row or column. Throws `unsupported`, naming the missing
// GStreamer element. One thread at a time.
class Encoder {
 public:
  explicit Encoder(const EncoderOptions& options);
  ~Encoder();

  void push(FrameView frame, MediaTime time);
  // Nothing may follow.
  std::vector<AccessUnit> finish();

 private:
  struct Impl;
  std::unique_ptr<Impl> impl_;
};

std::vector<AccessUnit> encode_frames(const EncoderOptions& options, int count,
                                      const std::function<TimedFrame(int)>& frame_at);

}  // namespace ocelli
