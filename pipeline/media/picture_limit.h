#pragma once

#include <fmt/core.h>

#include <optional>
#include <string>

#include "vision/error.h"
#include "vision/geometry.h"

namespace ocelli {

// Empty up to max_picture_side.
inline std::optional<std::string> size_fault(Size size) {
  if (size.width <= max_picture_side && size.height <= max_picture_side) return std::nullopt;
  return fmt::format("a {}x{} picture is past the limit of {} pixels a side", size.width, size.height,
                     max_picture_side);
}

inline void require_supported_size(Size size) {
  if (const auto fault = size_fault(size)) throw Error(ErrorCode::unsupported, *fault);
}

}  // namespace ocelli
