#include "tests/conformance/harness/difference.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cstdlib>

#include "vision/block_stats.h"

namespace ocelli::testing {
namespace {

// Where a plane is wrong. The extent tells a border from a seam between tiles from everywhere.
class Wrong {
 public:
  void note(int x, int y, int got, int wanted) {
    if (count_++ == 0) {
      first_ = fmt::format("({}, {}) is {}, not {}", x, y, got, wanted);
      top_ = y;
    }
    left_ = std::min(left_, x);
    right_ = std::max(right_, x);
    bottom_ = y;
    above_ += got > wanted ? 1 : 0;
    worst_ = std::max(worst_, std::abs(got - wanted));
  }

  std::string line(const std::string& what, Size size) const {
    if (count_ == 0) return "";
    return fmt::format(
        "  {} ({}x{}): {} differ ({} too high), by up to {}, in x {}..{}, y {}..{}; first {}\n", what,
        size.width, size.height, count_, above_, worst_, left_, right_, top_, bottom_, first_);
  }

 private:
  std::int64_t count_ = 0;
  std::int64_t above_ = 0;
  std::string first_;
  int left_ = max_picture_side;
  int right_ = 0;
  int top_ = 0;
  int bottom_ = 0;
  int worst_ = 0;
};

// `top` counts rows from the start of the frame, and `size` is in bytes.
Wrong compare_rows(FrameView got, FrameView wanted, int top, Size size, int tolerance) {
  Wrong wrong;
  for (int y = 0; y < size.height; ++y) {
    const std::uint8_t* a = got.luma(top + y);
    const std::uint8_t* b = wanted.luma(top + y);
    if (std::equal(a, a + size.width, b)) continue;
    for (int x = 0; x < size.width; ++x) {
      if (std::abs(a[x] - b[x]) > tolerance) wrong.note(x, y, a[x], b[x]);
    }
  }
  return wrong;
}

std::string describe(const std::vector<Blob>& blobs, std::size_t index) {
  if (index >= blobs.size()) return "missing";
  const Box box = blobs[index].box;
  return fmt::format("{} pixels in {}x{} at ({}, {})", blobs[index].pixels, box.width, box.height, box.x,
                     box.y);
}

}  // namespace

void Differences::compare(const char* what, std::int64_t got, std::int64_t wanted) {
  if (got != wanted) text_ += fmt::format("  {} is {}, not {}\n", what, got, wanted);
}

// Whole words, since the bits past the width must be zero.
void Differences::compare(const char* what, const BitPlane& got, const BitPlane& wanted) {
  if (!same_size(what, got.size(), wanted.size()) || got == wanted) return;
  const int padded_width = round_up(got.size().width, BitPlane::word_bits);
  Wrong wrong;
  for (int y = 0; y < got.size().height; ++y) {
    for (int x = 0; x < padded_width; ++x) {
      if (got.get(x, y) != wanted.get(x, y)) wrong.note(x, y, got.get(x, y), wanted.get(x, y));
    }
  }
  text_ += wrong.line(what, got.size());
}

void Differences::compare(const char* what, const Image& got, const Image& wanted, int luma_tolerance) {
  const Size size = got.layout().size;
  if (!same_size(what, size, wanted.layout().size) || got.empty()) return;
  if (got.layout() != wanted.layout()) {
    text_ += fmt::format("  {} has the wrong pixel format\n", what);
    return;
  }
  const Size chroma{2 * got.layout().chroma_size().width, got.layout().chroma_size().height};
  text_ += compare_rows(got.view(), wanted.view(), 0, size, luma_tolerance).line(what, size);
  text_ += compare_rows(got.view(), wanted.view(), size.height, chroma, 0)
               .line(fmt::format("{}'s chroma bytes", what), chroma);
}

void Differences::compare(const std::vector<Blob>& got, const std::vector<Blob>& wanted) {
  if (got == wanted) return;
  const std::size_t first = std::ranges::mismatch(got, wanted).in1 - got.begin();
  const auto absent =
      std::ranges::count_if(wanted, [&](const Blob& blob) { return std::ranges::count(got, blob) == 0; });
  text_ +=
      fmt::format("  {} blobs for {} wanted, of which {} are absent; first, blob {} is {}, not {}\n",
                  got.size(), wanted.size(), absent, first, describe(got, first), describe(wanted, first));
}

void Differences::compare(const BlockStats& got, const BlockStats& wanted) {
  const auto [cell, wanted_cell] = std::ranges::mismatch(got.cells, wanted.cells);
  if (cell == got.cells.end()) return;
  const auto describe = [](const BlockCell& of) {
    return fmt::format("luma {}, detail {}, edges {}, foreground {}, u {}, v {}", of.luma, of.detail,
                       of.edges, of.foreground, of.u, of.v);
  };
  text_ += fmt::format("  block statistics: cell {} has {}, not {}\n", cell - got.cells.begin(),
                       describe(*cell), describe(*wanted_cell));
}

void Differences::compare_figures(const FrameResult& got, const FrameResult& wanted) {
  compare("edge_pixels", got.edge_pixels, wanted.edge_pixels);
  compare("foreground_pixels", got.foreground_pixels, wanted.foreground_pixels);
  compare("blob_count", got.blob_count, wanted.blob_count);
  compare(got.blobs, wanted.blobs);
}

bool Differences::same_size(const char* what, Size got, Size wanted) {
  if (got == wanted) return true;
  text_ +=
      fmt::format("  {} is {}x{}, not {}x{}\n", what, got.width, got.height, wanted.width, wanted.height);
  return false;
}

std::int64_t count_differing(const BitPlane& a, const BitPlane& b) {
  std::int64_t count = 0;
  for (std::size_t i = 0; i < a.words().size(); ++i) count += std::popcount(a.words()[i] ^ b.words()[i]);
  return count;
}

}  // namespace ocelli::testing
