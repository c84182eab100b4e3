#pragma once

#include <functional>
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

// A gray or NV12 host frame, which is scaled if it is not of the profile's size.
struct TimedFrame {
  Image image;
  MediaTime time{};
};

// Encodes `count` frames into access units in decoding order, the same every time up to 640x480. H.264 and
// H.265 cannot hold an odd side, so they repeat the last row or column. Throws `unsupported`, naming the
// missing GStreamer element.
std::vector<AccessUnit> encode_frames(const EncoderOptions& options, int count,
                                      const std::function<TimedFrame(int)>& frame_at);

}  // namespace ocelli
