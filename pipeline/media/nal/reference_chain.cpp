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

std::int64_t ReferenceChain::add(const Slice& slice, const Sps& sps) {
  if (!slice.disposable) frame_number_ = slice.frame_number;
  order_ = order_of(slice, sps);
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
