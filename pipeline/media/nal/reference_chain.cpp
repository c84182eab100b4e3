#include "pipeline/media/nal/reference_chain.h"

#include <algorithm>

namespace ocelli::nal {
namespace {

constexpr int nearest = 8;  // references this near in order are surely among the pictures that are remembered

}  // namespace

bool ReferenceChain::leads_to(const Slice& slice, Bytes unit, const Syntax& syntax,
                              const ParameterSets& sets) const {
  const Sps& sps = *sets.sps(slice.sps_id);
  // H.264 counts its reference pictures, and H.265 lists those that it keeps.
  if (sps.frame_number_bits > 0) {
    return frame_number_ && slice.frame_number == (*frame_number_ + 1) % (1 << sps.frame_number_bits);
  }
  const std::int64_t order = order_of(slice, sps);
  const auto references = has(order) ? std::nullopt : syntax.read_references(unit, sets);
  if (!references) return false;
  const auto known = [&](int difference) { return has(order + difference); };
  const auto missing = [&](int difference) { return std::abs(difference) <= nearest && !known(difference); };
  return std::ranges::none_of(*references, missing) &&
         (slice.type == SliceType::intra || std::ranges::any_of(*references, known));
}

bool ReferenceChain::jumps_to(const Slice& slice, const Sps& sps) const {
  if (sps.frame_number_bits == 0) {
    return !sps.format.allows_b_frames && order_step_ > 0 && order_of(slice, sps) - order_ != order_step_;
  }
  return frame_number_ && !sps.may_skip_numbers &&
         ((slice.frame_number - *frame_number_) & ((1 << sps.frame_number_bits) - 1)) > 1;
}

int ReferenceChain::fewest_hidden(const Slice& slice, const Sps& sps) const {
  const bool h264 = sps.frame_number_bits > 0;
  const int range = 1 << (h264 ? sps.frame_number_bits : sps.order_bits);
  const int number = h264 ? slice.frame_number : slice.order;
  const bool has_wrapped = pictures_ >= static_cast<std::size_t>(range);
  return std::min(has_wrapped && number > 0 ? number : range, shortest_numbering);
}

std::int64_t ReferenceChain::add(const Slice& slice, const Sps& sps) {
  if (!slice.disposable) frame_number_ = slice.frame_number;
  const std::int64_t order = order_of(slice, sps);
  if (!slice.idr && pictures_ > 0) order_step_ = order - order_;
  order_ = order;
  if (slice.idr) pictures_ = 0;
  orders_.at(pictures_++ % orders_.size()) = order_;
  return order_;
}

// The count with these low bits that is nearest to the latest picture's.
std::int64_t ReferenceChain::order_of(const Slice& slice, const Sps& sps) const {
  if (slice.idr || sps.order_bits == 0) return slice.order;
  const std::int64_t range = std::int64_t{1} << sps.order_bits;
  const std::int64_t ahead = (slice.order - order_) & (range - 1);
  return order_ + (ahead > range / 2 ? ahead - range : ahead);
}

bool ReferenceChain::has(std::int64_t order) const {
  return std::ranges::count(std::span(orders_).first(std::min(pictures_, orders_.size())), order) > 0;
}

}  // namespace ocelli::nal
