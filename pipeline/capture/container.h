#pragma once

#include <filesystem>
#include <string>

namespace ocelli {

// What a video file's first bytes and its outermost structure say about it.
struct Container {
  std::string caps;               // GStreamer's
  const char* demuxer = nullptr;  // null for a bare stream of video
  bool has_presentation_times = true;
  bool cut_short = false;  // it ends before the end that it declares
};

// Throws, with the cause, for what is missing, unreadable, empty or no kind of video file. Playlists are
// refused, as they would make GStreamer open other files and addresses.
Container inspect_container(const std::filesystem::path& path);

}  // namespace ocelli
