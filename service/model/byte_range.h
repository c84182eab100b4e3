#pragma once

#include <algorithm>
#include <cstdint>

#include "ocelli/v1/event.pb.h"

namespace ocelli {

// Of a clip, for GetEvidence.
inline constexpr std::int64_t most_bytes_in_a_reply = 64 << 20;

struct ByteSpan {
  std::int64_t start = 0;
  std::int64_t end = 0;  // past the last
};

// What a range takes of a file of `size` bytes. It is empty if the range starts past the end.
inline ByteSpan bytes_within(const v1::ByteRange& range, std::int64_t size) {
  const auto start = std::clamp<std::int64_t>(range.offset() + (range.offset() < 0 ? size : 0), 0, size);
  return {start,
          range.has_length() ? start + std::clamp<std::int64_t>(range.length(), 0, size - start) : size};
}

}  // namespace ocelli
