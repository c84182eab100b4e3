#pragma once

#include <algorithm>
#include <optional>
#include <vector>

#include "vision/settings.h"

namespace ocelli {

inline bool same_outline(const ZoneSettings& a, const ZoneSettings& b) {
  return a.polygon == b.polygon;
}

inline bool same_outline(const LineSettings& a, const LineSettings& b) {
  return a.start == b.start && a.end == b.end;
}

// Which of the shapes `before` an edit has become `after[index]`: the one with its id, or else one with its
// outline whose id is gone, and which was thus renamed. No two get the same.
template <typename Shape>
std::optional<std::size_t> predecessor(const std::vector<Shape>& before, const std::vector<Shape>& after,
                                       std::size_t index) {
  const Shape& shape = after[index];
  if (const auto same = std::ranges::find(before, shape.id, &Shape::id); same != before.end())
    return same - before.begin();
  const auto is_twin_missing_from = [&](const std::vector<Shape>& list, const Shape& other) {
    return same_outline(other, shape) && std::ranges::count(list, other.id, &Shape::id) == 0;
  };
  auto claimed = std::count_if(after.begin(), after.begin() + static_cast<std::ptrdiff_t>(index),
                               [&](const Shape& other) { return is_twin_missing_from(before, other); });
  for (std::size_t i = 0; i < before.size(); ++i) {
    if (is_twin_missing_from(after, before[i]) && claimed-- == 0) return i;
  }
  return std::nullopt;
}

}  // namespace ocelli
