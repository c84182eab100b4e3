#pragma once

#include <array>

#include "pipeline/media/nal/parameter_sets.h"

namespace ocelli::nal {

// Follows the numbers that pictures carry, to tell whether one that others need has gone missing. One thread
// at a time.
class ReferenceChain {
 public:
  // Pictures' numbers may wrap after so many.
  static constexpr int shortest_numbering = 16;

  // Whether all that the picture with this first slice refers to has been added. It is slow.
  bool leads_to(const Slice& slice, Bytes unit, const Syntax& syntax, const ParameterSets& sets) const;
  // Whether its number breaks the stream's own way of counting. It is quick.
  bool jumps_to(const Slice& slice, const Sps& sps) const;
  // Numbers wrap, and start again at an IDR picture. A loss that leaves them in order takes at least so many
  // pictures before this one.
  int fewest_hidden(const Slice& slice, const Sps& sps) const;
  // Takes each picture's first slice, and returns its picture order count.
  std::int64_t add(const Slice& slice, const Sps& sps);

 private:
  std::int64_t order_of(const Slice& slice, const Sps& sps) const;
  bool has(std::int64_t order) const;

  std::optional<int> frame_number_;        // of the latest reference picture
  std::array<std::int64_t, 32> orders_{};  // a ring, of the latest pictures
  std::size_t pictures_ = 0;               // since the latest IDR picture
  std::int64_t order_ = 0;                 // of the latest picture
  std::int64_t order_step_ = 0;            // to that
};

}  // namespace ocelli::nal
