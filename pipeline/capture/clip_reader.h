#pragma once

#include <filesystem>
#include <memory>
#include <optional>

#include "vision/decoder.h"

namespace ocelli {

// Reads a video file's access units as fast as they are asked for, and loses none. One thread at a time.
class ClipReader {
 public:
  // Throws, naming the file and the cause, if it is missing, empty, cut short or holds no video.
  explicit ClipReader(const std::filesystem::path& path);
  ~ClipReader();

  const StreamFormat& format() const;  // at the start of the clip
  std::optional<MediaTime> duration() const;

  // Empty at the end. Throws `damaged` if the file breaks off before the end that it declares.
  std::optional<AccessUnit> next();

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace ocelli
