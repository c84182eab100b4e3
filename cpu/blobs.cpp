#include "cpu/blobs.h"

#include <algorithm>
#include <bit>
#include <utility>

namespace ocelli::cpu {

void BlobFinder::Region::absorb(const Region& later) {
  left = std::min(left, later.left);
  right = std::max(right, later.right);
  bottom = std::max(bottom, later.bottom);
  pixels += later.pixels;
}

void BlobFinder::find(const Mask& mask, int min_pixels, FrameResult& result) {
  regions_.clear();
  runs_.clear();
  for (int y = 0; y < mask.size().height; ++y) {
    std::swap(runs_, runs_above_);
    read_runs(mask, y);
    label_runs(y);
  }
  report(min_pixels, result);
}

void BlobFinder::read_runs(const Mask& mask, int y) {
  runs_.clear();
  const int width = mask.size().width;
  const std::uint32_t* row = mask.row(y);
  std::uint32_t in_run = 0;
  for (int i = 0; i < BitPlane::words_per_row(width); ++i) {
    for (std::uint32_t changes = row[i] ^ (row[i] << 1 | in_run); changes != 0; changes &= changes - 1) {
      const int x = i * BitPlane::word_bits + std::countr_zero(changes);
      if (in_run != 0) {
        runs_.back().end = x;
      } else {
        runs_.push_back({x, width, 0});
      }
      in_run ^= 1;
    }
  }
}

void BlobFinder::label_runs(int y) {
  auto first_above = runs_above_.begin();
  for (Run& run : runs_) {
    while (first_above != runs_above_.end() && first_above->end < run.start) ++first_above;
    const int fresh = static_cast<int>(regions_.size());
    const Region own{fresh, run.start, y, run.end, y + 1, run.end - run.start};
    run.region = fresh;
    for (auto above = first_above; above != runs_above_.end() && above->start <= run.end; ++above) {
      run.region = run.region == fresh ? root(above->region) : unite(run.region, root(above->region));
    }
    if (run.region == fresh) {
      regions_.push_back(own);
    } else {
      regions_[run.region].absorb(own);
    }
  }
}

int BlobFinder::root(int region) {
  while (regions_[region].parent != region) {
    regions_[region].parent = regions_[regions_[region].parent].parent;
    region = regions_[region].parent;
  }
  return region;
}

int BlobFinder::unite(int first_root, int second_root) {
  const auto [earlier, later] = std::minmax(first_root, second_root);
  if (earlier != later) {
    regions_[earlier].absorb(regions_[later]);
    regions_[later].parent = earlier;
    regions_[later].pixels = 0;
  }
  return earlier;
}

void BlobFinder::report(int min_pixels, FrameResult& result) {
  result.foreground_pixels = 0;
  for (const Region& region : regions_) result.foreground_pixels += region.pixels;

  // Only roots hold pixels, and a root's parent is its own number.
  std::erase_if(regions_, [&](const Region& region) { return region.pixels < min_pixels; });
  result.blob_count = static_cast<int>(regions_.size());
  const auto kept = regions_.begin() + std::min(result.blob_count, max_blobs);
  std::ranges::partial_sort(regions_, kept, {},
                            [](const Region& region) { return std::pair(-region.pixels, region.parent); });
  result.blobs.clear();
  for (auto it = regions_.begin(); it != kept; ++it) {
    result.blobs.push_back({{it->left, it->top, it->right - it->left, it->bottom - it->top}, it->pixels});
  }
}

}  // namespace ocelli::cpu
