#pragma once

#include <cstdint>
#include <optional>
#include <vector>

namespace ocelli::cuda {

// A picture that has been given to the hardware.
struct PendingPicture {
  int index = 0;  // by which the driver's parser knows it
  int surface = 0;
  std::uint64_t access_unit = 0;  // its number in PictureTimes
  int order_count = 0;
  bool restarts = false;  // it refers to no other picture, and the counts start afresh
  bool b_frame = false;
};

// Holds one stream's pictures back until they are due. The driver's parser has the last word on that, but of
// an H.264 stream that does not say how far it reorders, it must assume the worst and hold up to 16. Most
// cameras do not say, and do not reorder. So for those this guesses: a picture is due once no order count is
// missing before it. One thread at a time.
class DisplayOrder {
 public:
  // Has no effect once a guess has proved wrong.
  void set_guessing(bool guessing) { guessing_ = guessing; }

  // In decoding order. It replaces a picture of the same index, which the parser did not want shown.
  void add(const PendingPicture& picture);
  // The parser says that this one is due. It may have been released already.
  void release(int index);
  // Releases the picture that comes first, whose surface is needed. False if none is held.
  bool release_first();
  void release_all();
  // Forgets every picture, and keeps what it has learned of the stream.
  void clear();

  bool holds(int surface) const;
  // In display order. The caller empties it.
  std::vector<PendingPicture>& due() { return due_; }
  const std::vector<PendingPicture>& due() const { return due_; }

 private:
  // Encoders count fields, so frames are this far apart unless some are left out.
  static constexpr int usual_step = 2;

  void hold(const PendingPicture& picture);
  void guess(const PendingPicture& picture);

  std::vector<PendingPicture> held_;  // in display order
  std::vector<PendingPicture> due_;
  bool guessing_ = false;
  bool guessed_wrong_ = false;
  bool reorders_ = false;
  std::int64_t step_ = usual_step;
  std::optional<std::int64_t> latest_;  // the order count of the latest that was released
};

}  // namespace ocelli::cuda
