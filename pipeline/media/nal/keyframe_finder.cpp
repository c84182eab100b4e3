#include "pipeline/media/nal/keyframe_finder.h"

#include <algorithm>

#include "pipeline/media/nal/bit_reader.h"

namespace ocelli::nal {
namespace {

// These are in pictures.
constexpr int first_wait = 10;        // for a keyframe, before a stream is suspected of having none
constexpr int long_interval = 250;    // after which a stream seems to have given up a kind of keyframe
constexpr int shortest_refresh = 12;  // that is counted on
constexpr int longest_recovery = 1000;
constexpr int most_b_frames = 16;

int read_sei_number(BitReader& reader) {
  int sum = 0;
  for (int byte = 255; byte == 255;) sum += byte = reader.bits(8);
  return sum;
}

}  // namespace

void KeyframeFinder::judge(const Signs& signs, AccessUnit& unit) {
  ++picture_;
  disposable_run_ = signs.disposable ? std::min(disposable_run_ + 1, most_b_frames) : 0;
  longest_disposable_run_ = std::max(longest_disposable_run_, disposable_run_);
  if (!signs.bipredicted || signs.order >= keyframe_order_) keyframe_order_.reset();

  std::optional<int> recovery = recovery_frames(signs);
  if (recovery) {
    latest_certain_ = picture_;
    certain_keyframes_ = std::min(certain_keyframes_ + 1, 2);
  } else {
    recovery = unmarked_refresh(signs);
  }
  unit.keyframe = recovery.has_value();
  unit.recovery_frames = std::min(recovery.value_or(0), longest_recovery);
  unit.leading = !unit.keyframe && (signs.skipped_leading || keyframe_order_);
  if (unit.keyframe) keyframe_order_ = signs.random_access ? std::nullopt : std::optional(signs.order);
}

std::optional<int> KeyframeFinder::recovery_frames(const Signs& signs) {
  if (signs.disposable) return std::nullopt;
  const int count = signs.random_access ? 0 : std::min(signs.recovery_count.value_or(0), longest_recovery);
  // Some cameras call a predicted picture a recovery point that is whole at once, which it is not.
  if (signs.random_access || count > 0 || (signs.recovery_count && signs.intra)) {
    latest_marked_ = picture_;
    return count * (longest_disposable_run_ + 1);  // H.264 counts only reference pictures
  }
  // With several reference frames, later pictures may reach back past an intra picture. So one that is not
  // marked serves only where the stream marks none.
  const bool marks_others = latest_marked_ && picture_ - *latest_marked_ <= long_interval;
  if (signs.intra && (signs.reference_frames <= 1 || signs.after_sps || !marks_others)) return 0;
  return std::nullopt;
}

// A decoder can start anywhere in such a stream.
std::optional<int> KeyframeFinder::unmarked_refresh(const Signs& signs) {
  if (signs.disposable) return std::nullopt;
  if (signs.after_sps || signs.intra_start || signs.recovery_count) {
    hinted_round_ = latest_hint_ > 0 ? picture_ - latest_hint_ : 0;
    latest_hint_ = picture_;
  }
  if (refresh_.value_or(0) == 0 || has_keyframes() || picture_ < next_unmarked_) return std::nullopt;
  // Two rounds hold a whole one, wherever it starts. What was measured is one to three. Encoders tend to
  // repeat their parameter sets or send an intra slice once a round.
  const int measured = std::max(*refresh_, shortest_refresh);
  const bool hints_fit = hinted_round_ < measured && 3 * hinted_round_ >= measured;
  next_unmarked_ = picture_ + measured;
  return measured + (hints_fit ? static_cast<int>(hinted_round_) : measured);
}

bool KeyframeFinder::has_keyframes() const {
  return certain_keyframes_ > 1 || (certain_keyframes_ == 1 && picture_ - latest_certain_ <= long_interval);
}

// A stream that began with a keyframe most likely has a long GOP, and begins with another if it is
// reconnected. So it is suspect only with a sign of rounds.
bool KeyframeFinder::suspects_refresh() const {
  if (refresh_ || has_keyframes()) return false;
  return certain_keyframes_ == 0 ? picture_ >= first_wait : latest_hint_ > latest_certain_;
}

std::optional<int> read_recovery_point(std::span<const std::uint8_t> payload) {
  constexpr int recovery_point = 6;
  for (BitReader reader(payload); !reader.failed();) {
    const int type = read_sei_number(reader);
    const int size = read_sei_number(reader);
    if (type == recovery_point) {
      const int code = reader.number();
      return reader.failed() ? std::nullopt : std::optional(code);
    }
    for (int i = 0; i < size && !reader.failed(); ++i) reader.bits(8);
  }
  return std::nullopt;
}

}  // namespace ocelli::nal
