#pragma once

#include <filesystem>
#include <memory>
#include <optional>

#include "vision/decoder.h"

namespace ocelli {

// Reads a video file's access units as fast as they are asked for, and loses none. One thread at a time.
class ClipReader {
 public:
  // Throws, naming the file and the cause, if it is missing or empty, holds no video, or is cut so short
  // that no frame can be read.
  explicit ClipReader(const std::filesystem::path& path);
  ~ClipReader();

  const StreamFormat& format() const { return format_; }  // at the start of the clip
  std::optional<MediaTime> duration() const { return duration_; }

  // Empty at the end. Throws `damaged`, after the last access unit, if the file breaks off before the end
  // that it declares. AVI files and bare streams have no presentation times, so their access units' times
  // rise in decoding order: the nth picture displayed takes the nth time.
  std::optional<AccessUnit> next();

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
  StreamFormat format_;
  std::optional<MediaTime> duration_;
};

}  // namespace ocelli
