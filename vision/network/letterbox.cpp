#include "vision/network/letterbox.h"

#include <cmath>
#include <vector>

#include "vision/error.h"

namespace ocelli {
namespace {

// Colour is shared by squares of 2x2 pixels, so a tap reaches all of its square.
bool reaches(const std::vector<std::uint32_t>& row, int x) {
  return (row[x / BitPlane::word_bits] >> (x % BitPlane::word_bits & ~1) & 3U) != 0;
}

}  // namespace

Letterbox::Letterbox(const LookJob& job, Size input) : region_(job.region) {
  const Size frame = job.frame.layout.size;
  if (region_.x < 0 || region_.y < 0 || region_.width < 1 || region_.height < 1 ||
      region_.width > frame.width - region_.x || region_.height > frame.height - region_.y ||
      (job.hidden && !job.hidden->empty() && job.hidden->size() != frame)) {
    throw Error(ErrorCode::internal, "a look does not fit its frame");
  }
  const double scale = std::min(1.0 * input.width / region_.width, 1.0 * input.height / region_.height);
  const auto scaled = [&](int side) { return std::max(static_cast<int>(std::lround(side * scale)), 1); };
  content_ = {scaled(region_.width), scaled(region_.height)};
  step_ = {region_.width * one / content_.width, region_.height * one / content_.height};
}

BitPlane hidden_in_input(const LookJob& job, const Letterbox& letterbox, Size input) {
  BitPlane result;
  if (!job.hidden || job.hidden->empty()) return result;
  std::vector<Taps> columns(letterbox.content().width);
  for (int x = 0; x < std::ssize(columns); ++x) columns[x] = letterbox.column(x);
  const int first_word = columns.front().first / BitPlane::word_bits;
  std::vector<std::uint32_t> rows(columns.back().second / BitPlane::word_bits + 1);

  for (int y = 0; y < letterbox.content().height; ++y) {
    const Taps taps = letterbox.row(y);
    std::ranges::fill(rows, 0);
    for (int row = taps.first & ~1; row <= std::min(taps.second | 1, job.hidden->size().height - 1); ++row) {
      for (int word = first_word; word < std::ssize(rows); ++word) rows[word] |= job.hidden->row(row)[word];
    }
    if (std::ranges::count(rows, 0U) == std::ssize(rows)) continue;
    if (result.empty()) result = BitPlane(input);
    for (int x = 0; x < std::ssize(columns); ++x) {
      if (reaches(rows, columns[x].first) || reaches(rows, columns[x].second)) result.set(x, y);
    }
  }
  return result;
}

}  // namespace ocelli
