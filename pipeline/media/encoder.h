#pragma once

#include <memory>
#include <vector>

#include "pipeline/media/profile.h"
#include "vision/decoder.h"

namespace ocelli {

// The defaults make a stream like a camera's.
struct EncoderOptions {
  StreamInfo profile;         // MJPEG has a fixed quality, whatever the bit rate
  int keyframe_interval = 0;  // in frames; 0 makes it two seconds
  int b_frames = 0;
  int reference_frames = 1;
};

// Encodes frames into access units in memory, the same every time up to 640x480. H.264 and H.265 cannot hold
// an odd side, so they repeat the last row or column. One thread at a time.
class Encoder {
 public:
  // Throws `unsupported`, naming the missing GStreamer element.
  explicit Encoder(const EncoderOptions& options);
  ~Encoder();

  // Takes a gray or NV12 host frame, scaled if it is not of the profile's size. Returns the access units that
  // are ready, in decoding order.
  std::vector<AccessUnit> encode(FrameView frame, MediaTime time);
  // Returns the rest. Nothing may follow.
  std::vector<AccessUnit> finish();

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace ocelli
