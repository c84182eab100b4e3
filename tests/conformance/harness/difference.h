#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "vision/result.h"

namespace ocelli::testing {

// What is wrong with one result, a line for each finding: how many differ, and where the first is.
class Differences {
 public:
  void compare(const char* what, std::int64_t got, std::int64_t wanted);
  void compare(const char* what, const BitPlane& got, const BitPlane& wanted);
  // Chroma must always be exact.
  void compare(const char* what, const Image& got, const Image& wanted, int luma_tolerance = 0);
  void compare(const std::vector<Blob>& got, const std::vector<Blob>& wanted);
  void compare(const BlockStats& got, const BlockStats& wanted);
  // Blobs and counts.
  void compare_figures(const FrameResult& got, const FrameResult& wanted);

  const std::string& text() const { return text_; }

 private:
  bool same_size(const char* what, Size got, Size wanted);

  std::string text_;
};

// Both have one size.
std::int64_t count_differing(const BitPlane& a, const BitPlane& b);

}  // namespace ocelli::testing
