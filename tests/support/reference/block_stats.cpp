#include "tests/support/reference/block_stats.h"

namespace ocelli::reference {
namespace {

block_stats::Sums sum_over(Box box, FrameView analysed, const BitPlane& edges, const BitPlane& mask) {
  const Size size = analysed.layout.size;
  const auto luma = [&](int x, int y) {
    return analysed.luma(std::min(y, size.height - 1))[std::min(x, size.width - 1)];
  };
  block_stats::Sums sums;
  for (int y = box.y; y < box.y + box.height; ++y) {
    for (int x = box.x; x < box.x + box.width; ++x) {
      sums.luma += luma(x, y);
      sums.squared_gradient += block_stats::squared_gradient(luma(x, y), luma(x + 1, y), luma(x, y + 1));
      sums.edges += edges.get(x, y) ? 1 : 0;
      sums.foreground += mask.get(x, y) ? 1 : 0;
    }
  }
  return sums;
}

}  // namespace

BlockStats take_block_stats(FrameView source, int factor, FrameView analysed, const BitPlane& edges,
                            const BitPlane& mask) {
  BlockStats result;
  for (int i = 0; i < BlockStats::cell_count; ++i) {
    const Box box =
        block_stats::cell_box(analysed.layout.size, i % BlockStats::columns, i / BlockStats::columns);
    BlockCell& cell = result.cells.at(i);
    cell = block_stats::to_cell(sum_over(box, analysed, edges, mask), box);
    if (source.layout.format == PixelFormat::gray) continue;
    const auto [byte, row] = block_stats::chroma_sample(box, factor);
    cell.u = source.chroma(row)[byte];
    cell.v = source.chroma(row)[byte + 1];
  }
  return result;
}

}  // namespace ocelli::reference
