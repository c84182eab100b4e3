#pragma once

#include <filesystem>
#include <memory>

#include "pipeline/media/encoder.h"

namespace ocelli {

// Encodes frames into a video file. The extension picks the container: .mp4, .mov, .mkv, .avi or .ts. One
// thread at a time.
class VideoWriter {
 public:
  // Throws, naming the file and the cause, if it cannot be written or its container cannot hold the codec.
  VideoWriter(const std::filesystem::path& path, const EncoderOptions& options);
  // Completes the file if finish() was not called, and keeps quiet about failure.
  ~VideoWriter();

  // Takes what encode_frames() does. The file starts at the first frame's time; a time that does not
  // advance is moved just past the one before.
  void write(FrameView frame, MediaTime time);
  // Completes the file. Nothing may follow.
  void finish();

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace ocelli
