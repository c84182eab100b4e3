#pragma once

#include <vector>

#include "cpu/mask.h"
#include "vision/result.h"

namespace ocelli::cpu {

// Labels a mask in one pass over its runs of set pixels, so empty words cost next to nothing. It keeps its
// memory from frame to frame. One thread at a time.
class BlobFinder {
 public:
  // Sets the result's blobs, blob_count and foreground_pixels.
  void find(const Mask& mask, int min_pixels, FrameResult& result);

 private:
  struct Run {
    int start;
    int end;  // past the last pixel
    int region;
  };

  // Regions are numbered in reading order and merge into the earlier one, so a root's number breaks ties.
  struct Region {
    int parent;
    int left;
    int top;
    int right;  // past the last pixel, as is `bottom`
    int bottom;
    int pixels;

    void absorb(const Region& later);
  };

  void read_runs(const Mask& mask, int y);
  void label_runs(int y);
  int root(int region);
  int unite(int first_root, int second_root);
  void report(int min_pixels, FrameResult& result);

  std::vector<Run> runs_;
  std::vector<Run> runs_above_;
  std::vector<Region> regions_;
};

}  // namespace ocelli::cpu
