#pragma once

#include <mutex>

#include "cuda/nvdec/picture_params.h"
#include "cuda/runtime/stream.h"
#include "vision/codec.h"
#include "vision/frame.h"

namespace ocelli::cuda {

// What a session is made for; a stream that changes any of it needs a new one.
struct SessionFormat {
  Codec codec = Codec::h264;
  Size coded;
  Box shown;
  int surfaces = 0;
  bool progressive = true;

  // Throws `unsupported` for anything but 8-bit 4:2:0, whose pictures alone are the same as in software.
  static SessionFormat of(Codec codec, const CUVIDEOFORMAT& format);
  bool operator==(const SessionFormat&) const = default;
};

// One of the driver's decoders, of which a GPU has a few hundred, and its surfaces. Threads take turns with
// it.
class Session {
 public:
  explicit Session(const SessionFormat& format, bool shared = false);
  ~Session();
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;

  const SessionFormat& format() const { return format_; }
  bool shared() const { return shared_; }
  FrameLayout layout() const { return {{format_.shown.width, format_.shown.height}, PixelFormat::nv12}; }

  // Starts decoding a picture.
  void decode(CUVIDPICPARAMS& picture);
  bool decoding(int surface) const;
  // Waits for a picture and starts to copy it to device memory. Its surface is read until `copied` is
  // reached. Throws `damaged`, with the copy over, if the engine met errors in it.
  void start_copy(int surface, MutableFrameView to, const Event& copied) const;

 private:
  cuvidDecodeStatus status_of(int surface) const;

  const Nvcuvid& api_ = nvcuvid();
  SessionFormat format_;
  bool shared_;
  // The driver lets one thread decode while another maps. Each is taken last.
  std::mutex decode_mutex_;
  mutable std::mutex map_mutex_;
  Surfaces written_;  // under the first
  // Mapping converts a picture into the one output surface, so this orders it after the previous copy.
  Stream stream_{Stream::Urgency::urgent};
  CUvideodecoder decoder_ = nullptr;
};

}  // namespace ocelli::cuda
