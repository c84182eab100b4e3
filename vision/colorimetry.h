#pragma once

namespace ocelli {

// What a stream's luma and chroma mean.
struct Colorimetry {
  bool full_range = false;  // black is 0 and white 255, not 16 and 235
  bool bt709 = false;       // otherwise BT.601

  bool operator==(const Colorimetry&) const = default;
};

}  // namespace ocelli
