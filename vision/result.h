#pragma once

#include <memory>
#include <vector>

#include "vision/bit_plane.h"
#include "vision/frame.h"

namespace ocelli {

// An 8-connected region of the cleaned mask, in analysis pixels.
struct Blob {
  Box box;
  int pixels = 0;

  bool operator==(const Blob&) const = default;
};

inline constexpr int max_blobs = 64;
inline constexpr FrameLayout thumbnail_layout{{160, 120}, PixelFormat::gray};

// Which pictures of a frame should come back to the host.
struct PictureRequest {
  bool source = false;
  bool analysed = false;
  bool mask = false;
  bool edges = false;
  bool thumbnail = false;

  bool any() const { return source || analysed || mask || edges || thumbnail; }
};

// Those not asked for are empty.
struct Pictures {
  Image source;    // as decoded
  Image analysed;  // shrunk and filtered, in the source's format; chroma is shrunk only
  BitPlane mask;   // after morphology
  BitPlane edges;
  // Of the source's luma. Cell i of n covers [i * side / n, (i + 1) * side / n), at least one pixel, and
  // holds their mean, rounded half up.
  Image thumbnail;
};

struct BlockStats;

struct FrameResult {
  // The largest blobs of at least the minimum size, up to max_blobs, largest first. Among equals, the one
  // whose first pixel comes first in reading order leads.
  std::vector<Blob> blobs;
  int blob_count = 0;  // of at least the minimum size, those past max_blobs included
  int foreground_pixels = 0;
  int edge_pixels = 0;
  std::shared_ptr<const Pictures> pictures;       // null unless asked for
  std::shared_ptr<const BlockStats> block_stats;  // likewise
};

}  // namespace ocelli
