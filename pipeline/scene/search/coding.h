#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "pipeline/scene/search/sightings.h"

// Sightings as bytes, in a form that is small by itself and that deflates well.
namespace ocelli::search {

// Seven bits a byte, the lowest first.
void put_number(std::string& bytes, std::uint64_t number);
// With its length before it.
void put_text(std::string& bytes, std::string_view text);

// Takes those from the front of bytes that outlive it. It throws `damaged` if they end or exceed a limit.
class ByteReader {
 public:
  explicit ByteReader(std::string_view bytes) : rest_(bytes) {}

  std::string_view rest() const { return rest_; }
  std::int64_t number(std::int64_t most);
  std::string_view take(std::size_t count);
  std::string_view text() { return take(number(std::ssize(rest_))); }

 private:
  std::string_view rest_;
};

// They must be tidy.
std::string encode(const Sightings& sightings);
// Throws `damaged`.
Sightings decode(std::string_view bytes);

}  // namespace ocelli::search
