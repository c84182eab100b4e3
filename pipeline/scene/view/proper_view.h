#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "pipeline/scene/view/tamper_detector.h"

namespace ocelli::view {

// What another machine needs to go on judging a camera as this one would.
struct ProperView {
  Reference reference;
  std::optional<OpenTampering> tampering;
};

// 11.5 KB, at the precision of one frame's statistics, and the same on every machine.
std::string encode(const ProperView& view);
// Empty unless the bytes have that layout. Every number that they can hold is in range.
std::optional<ProperView> decode_proper_view(std::string_view bytes);

// Whether a camera might be judged differently by the two. A proper view drifts all the time.
bool differs_materially(const ProperView& a, const ProperView& b);

}  // namespace ocelli::view
