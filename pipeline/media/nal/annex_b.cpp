#include "pipeline/media/nal/annex_b.h"

#include <algorithm>
#include <cstring>

namespace ocelli::nal {
namespace {

// Of the last byte of the first start code, or else the size. Coded data is mostly skipped at memchr's speed.
std::size_t end_of_start_code(Bytes bytes) {
  for (std::size_t at = 2; at < bytes.size(); at += 3) {
    const void* one = std::memchr(&bytes[at], 1, bytes.size() - at);
    if (!one) break;
    at = static_cast<const std::uint8_t*>(one) - bytes.data();
    if (bytes[at - 1] == 0 && bytes[at - 2] == 0) return at;
  }
  return bytes.size();
}

}  // namespace

Bytes take_unit(Bytes& bytes) {
  Bytes unit;
  while (unit.empty() && !bytes.empty()) {
    unit = bytes.first(end_of_start_code(bytes));
    bytes = bytes.subspan(std::min(unit.size() + 1, bytes.size()));
    while (!unit.empty() && unit.back() == 0) unit = unit.first(unit.size() - 1);
  }
  return unit;
}

void append_unit(std::vector<std::uint8_t>& stream, Bytes unit) {
  stream.insert(stream.end(), start_code.begin(), start_code.end());
  stream.insert(stream.end(), unit.begin(), unit.end());
}

}  // namespace ocelli::nal
