#include "pipeline/simulator/still_scene.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "pipeline/capture/clip_reader.h"
#include "pipeline/decode/software_decoder.h"
#include "vision/error.h"

namespace ocelli {
namespace {

constexpr std::size_t max_pictures = 32;

// Evenly spaced, and of the first one's size. A clip need not say how long it is, so whenever there are too
// many, every second one is let go.
std::vector<Image> pictures_throughout(const std::filesystem::path& clip) {
  std::vector<Image> kept;
  std::size_t step = 1;
  std::size_t seen = 0;
  const auto keep = [&](const DecodedPicture& picture) {
    if (seen++ % step != 0 || (!kept.empty() && picture.layout() != kept.front().layout())) return;
    picture.copy_to(kept.emplace_back(picture.layout()).view());
    if (kept.size() < max_pictures) return;
    for (std::size_t i = 1; i < max_pictures / 2; ++i) kept[i] = std::move(kept[2 * i]);
    kept.resize(max_pictures / 2);
    step *= 2;
  };
  ClipReader reader(clip);
  const auto decoder = open_software_decoder(reader.format());
  while (const auto unit = reader.next()) decoder->decode(*unit, keep);
  decoder->flush(keep);
  return kept;
}

}  // namespace

Image still_scene(const std::filesystem::path& clip) {
  const std::vector<Image> pictures = pictures_throughout(clip);
  if (pictures.empty()) throw Error(ErrorCode::damaged, clip.string() + " has no picture");
  Image median(pictures.front().layout());
  std::vector<std::uint8_t> values(pictures.size());
  const auto middle = values.begin() + std::ssize(values) / 2;
  for (std::size_t byte = 0; byte < median.layout().bytes(); ++byte) {
    std::ranges::transform(pictures, values.begin(),
                           [&](const Image& each) { return each.view().data[byte]; });
    std::ranges::nth_element(values, middle);
    median.view().data[byte] = *middle;
  }
  return median;
}

}  // namespace ocelli
