#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <span>
#include <vector>

#include "vision/frame.h"

namespace ocelli::bench {

// The most that one size's frames take in a ring: far more than any cache, and several batches of a GPU.
inline constexpr std::size_t reel_bytes = std::size_t{1} << 30;

// The start of a clip, decoded once. One thread at a time.
class Footage {
 public:
  // Throws what ClipReader does, and invalid_argument for a still.
  explicit Footage(const std::filesystem::path& clip);

  Size size() const { return decoded_.front().layout().size; }
  // Consecutive NV12 frames, scaled the first time they are asked for.
  std::span<const Image> at(Size size);
  // Thumbnails end to end, each rolled by its own amount so that few look alike.
  std::vector<std::uint8_t> thumbnails(int count);

 private:
  std::vector<Image> decoded_;
  std::map<std::pair<int, int>, std::vector<Image>> scaled_;
};

// Plays `frames` frames forwards and backwards for ever, so that motion never jumps.
constexpr int swing_period(int frames) {
  return 2 * (frames - 1);
}
constexpr int swing(std::int64_t step, int frames) {
  const auto phase = static_cast<int>(step % swing_period(frames));
  return phase < frames ? phase : swing_period(frames) - phase;
}

}  // namespace ocelli::bench
