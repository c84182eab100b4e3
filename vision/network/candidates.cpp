#include "vision/network/candidates.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <tuple>

#include "vision/network/network.h"

namespace ocelli {
namespace {

constexpr float max_overlap = 0.5F;  // intersection over union
constexpr std::size_t max_detections = 100;

// In pixels of the input.
struct Extent {
  float left = 0;
  float top = 0;
  float right = 0;
  float bottom = 0;

  float area() const { return std::max(right - left, 0.F) * std::max(bottom - top, 0.F); }
  Extent operator&(const Extent& other) const {
    return {std::max(left, other.left), std::max(top, other.top), std::min(right, other.right),
            std::min(bottom, other.bottom)};
  }
  bool overlaps(const Extent& other) const {
    const float common = (*this & other).area();
    return common > max_overlap * (area() + other.area() - common);
  }
};

Extent extent_of(const Candidate& candidate, const Network& network) {
  const Size grid = network.layers[network.heads[candidate.head].box].size;
  const float stride_x = static_cast<float>(network.input.width) / static_cast<float>(grid.width);
  const float stride_y = static_cast<float>(network.input.height) / static_cast<float>(grid.height);
  const int row = candidate.cell / grid.width;
  const float x = static_cast<float>(candidate.cell % grid.width) + candidate.box[0];
  const float y = static_cast<float>(row) + candidate.box[1];
  const float half_width = std::exp(candidate.box[2]) / 2;
  const float half_height = std::exp(candidate.box[3]) / 2;
  return {(x - half_width) * stride_x, (y - half_height) * stride_y, (x + half_width) * stride_x,
          (y + half_height) * stride_y};
}

// Empty if none of it lies in the region.
std::optional<Box> to_source(const Extent& whole, const Letterbox& letterbox) {
  const auto width = static_cast<float>(letterbox.content().width);
  const auto height = static_cast<float>(letterbox.content().height);
  const Extent extent = whole & Extent{0, 0, width, height};
  if (!std::isfinite(whole.left + whole.top + whole.right + whole.bottom) || extent.area() <= 0) return {};
  const Box region = letterbox.region();
  const auto pixel = [](float share, int side) { return static_cast<int>(std::lround(1.0 * share * side)); };
  const int left = pixel(extent.left / width, region.width);
  const int top = pixel(extent.top / height, region.height);
  const Box box{region.x + left, region.y + top, pixel(extent.right / width, region.width) - left,
                pixel(extent.bottom / height, region.height) - top};
  return box.width > 0 && box.height > 0 ? std::optional(box) : std::nullopt;
}

}  // namespace

std::vector<Detection> suppress(std::span<const Candidate> candidates, const Network& network,
                                const Letterbox& letterbox) {
  std::vector<Candidate> sorted;
  std::ranges::copy_if(candidates, std::back_inserter(sorted), [&](const Candidate& candidate) {
    return network.labels[candidate.label].kind != ObjectClass::unknown;
  });
  std::ranges::sort(sorted, {},
                    [](const Candidate& one) { return std::tuple(-one.confidence, one.head, one.cell); });

  std::vector<Detection> detections;
  std::vector<std::pair<ObjectClass, Extent>> kept;
  for (const Candidate& candidate : sorted) {
    const Label& label = network.labels[candidate.label];
    const Extent extent = extent_of(candidate, network);
    const auto hides = [&](const auto& surer) {
      return surer.first == label.kind && surer.second.overlaps(extent);
    };
    if (std::ranges::any_of(kept, hides)) continue;
    const std::optional<Box> box = to_source(extent, letterbox);
    if (!box) continue;
    kept.emplace_back(label.kind, extent);
    detections.push_back({*box, {label.kind, label.name, candidate.confidence}});
    if (detections.size() == max_detections) break;
  }
  return detections;
}

}  // namespace ocelli
