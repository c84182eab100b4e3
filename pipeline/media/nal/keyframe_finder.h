#pragma once

#include <cstdint>
#include <optional>

#include "vision/decoder.h"

namespace ocelli::nal {

// Finds the pictures at which a decoder can start, also in a stream that has no IDR pictures. One thread at a
// time.
class KeyframeFinder {
 public:
  struct Signs {
    bool random_access = false;  // an IDR, CRA or BLA picture
    bool skipped_leading = false;
    bool intra = false;        // in all its slices
    bool intra_start = false;  // in its first slice
    bool bipredicted = false;
    bool disposable = false;
    bool after_sps = false;             // the stream repeated its sequence parameter set before it
    std::optional<int> recovery_count;  // of a recovery point before it
    int reference_frames = 0;
    std::int64_t order = 0;  // rises in the order of display
  };

  // Takes every picture, and sets the unit's `keyframe`, `recovery_frames` and `leading`.
  void judge(const Signs& signs, AccessUnit& unit);

  // Whether the stream has shown no keyframe for so long that it may rely on intra refresh that it does not
  // mark. Only decoding can tell.
  bool suspects_refresh() const;
  // A decoder's picture became whole after so many pictures, or never if that is 0.
  void learn_refresh(int pictures) { refresh_ = pictures; }

 private:
  std::optional<int> recovery_frames(const Signs& signs);
  std::optional<int> unmarked_refresh(const Signs& signs);
  bool has_keyframes() const;

  // These are numbers of pictures.
  std::int64_t picture_ = 0;
  std::optional<std::int64_t> latest_marked_;  // that the stream itself calls a place to start
  std::int64_t latest_hint_ = 0;               // that may start a round of refresh
  std::int64_t hinted_round_ = 0;
  std::int64_t latest_certain_ = 0;
  std::int64_t next_unmarked_ = 0;
  std::optional<int> refresh_;

  int certain_keyframes_ = 0;
  int disposable_run_ = 0;
  int longest_disposable_run_ = 0;
  std::optional<std::int64_t> keyframe_order_;  // while leading pictures may follow
};

// The count of the recovery point in an SEI's payload, as an unsigned code; empty if it has none.
std::optional<int> read_recovery_point(std::span<const std::uint8_t> payload);

}  // namespace ocelli::nal
