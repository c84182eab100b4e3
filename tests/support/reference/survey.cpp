#include "tests/support/reference/survey.h"

namespace ocelli::reference {
namespace {

survey::Sums sum_over(Box box, FrameView analysed, const BitPlane& edges, const BitPlane& mask) {
  const Size size = analysed.layout.size;
  const auto luma = [&](int x, int y) {
    return analysed.luma(std::min(y, size.height - 1))[std::min(x, size.width - 1)];
  };
  survey::Sums sums;
  for (int y = box.y; y < box.y + box.height; ++y) {
    for (int x = box.x; x < box.x + box.width; ++x) {
      sums.luma += luma(x, y);
      sums.squared_gradient += survey::squared_gradient(luma(x, y), luma(x + 1, y), luma(x, y + 1));
      sums.edges += edges.get(x, y) ? 1 : 0;
      sums.foreground += mask.get(x, y) ? 1 : 0;
    }
  }
  return sums;
}

}  // namespace

Survey take_survey(FrameView source, int factor, FrameView analysed, const BitPlane& edges,
                   const BitPlane& mask) {
  Survey result;
  for (int i = 0; i < Survey::cell_count; ++i) {
    const Box box = survey::cell_box(analysed.layout.size, i % Survey::columns, i / Survey::columns);
    SurveyCell& cell = result.cells.at(i);
    cell = survey::to_cell(sum_over(box, analysed, edges, mask), box);
    if (source.layout.format == PixelFormat::gray) continue;
    const auto [byte, row] = survey::chroma_sample(box, factor);
    cell.u = source.chroma(row)[byte];
    cell.v = source.chroma(row)[byte + 1];
  }
  return result;
}

}  // namespace ocelli::reference
