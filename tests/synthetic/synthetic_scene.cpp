#include "tests/synthetic/synthetic_scene.h"

#include <algorithm>
#include <cmath>

namespace ocelli {
namespace {

// Each row of each frame reads its noise from its own place in one table, which is cheaper than drawing it.
constexpr std::uint32_t noise_starts = 1U << 16;

// The same on every platform, unlike the standard distributions.
std::uint32_t scramble(std::uint32_t seed, std::int64_t a, std::int64_t b) {
  std::uint64_t state = seed;
  for (const std::int64_t value : {a, b}) {
    state = (state + static_cast<std::uint64_t>(value) + 1) * 0x9E3779B97F4A7C15U;
    state = (state ^ state >> 29) * 0xBF58476D1CE4E5B9U;
    state ^= state >> 32;
  }
  return static_cast<std::uint32_t>(state);
}

// Paving of uneven tiles with a fine grain, from 80 to 159: both kinds of figure stand out from all of it.
Image paint_background(const SceneOptions& options) {
  Image image(FrameLayout{options.size});
  const MutableFrameView view = image.view();
  const int tile = std::max(4, options.size.width / 16);
  const auto tile_hash = [&](int x, int y) { return scramble(options.seed, x / tile, y / tile); };
  for (int y = 0; y < options.size.height; ++y) {
    for (int x = 0; x < options.size.width; ++x) {
      const std::uint32_t grain = scramble(options.seed + 1, x / 3, y / 3) % 8;
      view.luma(y)[x] = static_cast<std::uint8_t>(80 + tile_hash(x, y) % 4 * 24 + grain);
      if (x % 2 != 0 || y % 2 != 0) continue;
      view.chroma(y / 2)[x] = static_cast<std::uint8_t>(116 + (tile_hash(x, y) >> 8) % 16);
      view.chroma(y / 2)[x + 1] = static_cast<std::uint8_t>(122 + (tile_hash(x, y) >> 16) % 16);
    }
  }
  return image;
}

void paint_figure(MutableFrameView frame, Box box, bool bright) {
  const int stripe = std::max(1, box.height / 6);
  for (int y = box.y; y < box.y + box.height; ++y) {
    const int luma = (bright ? 218 : 20) + (y - box.y) / stripe % 2 * 12;
    std::fill_n(frame.luma(y) + box.x, box.width, static_cast<std::uint8_t>(luma));
    if (frame.layout.format == PixelFormat::gray) continue;
    for (int x = box.x / 2 * 2; x < box.x + box.width; x += 2) {
      frame.chroma(y / 2)[x] = bright ? 96 : 156;
      frame.chroma(y / 2)[x + 1] = bright ? 146 : 120;
    }
  }
}

}  // namespace

SyntheticScene::SyntheticScene(const SceneOptions& options)
    : options_(options), background_(paint_background(options)), noise_(noise_starts + options.size.width) {
  for (std::int64_t i = 0; i < std::ssize(noise_); ++i) {
    const auto draw = static_cast<int>(scramble(options.seed + 2, i, 0) % (2 * options.noise + 1));
    noise_[i] = static_cast<std::int8_t>(draw - options.noise);
  }
}

MediaTime SyntheticScene::time(std::int64_t index) const {
  return std::chrono::round<MediaTime>(Seconds(static_cast<double>(index) / options_.fps));
}

std::vector<Box> SyntheticScene::boxes(std::int64_t index) const {
  const double walked_for = (Seconds(time(index)) - options_.empty_for).count();
  std::vector<Box> boxes;
  if (walked_for < 0) return boxes;

  const Size size = options_.size;
  for (int i = 0; i < options_.figures; ++i) {
    const int lane = size.height / options_.figures;
    const int width = std::max(1, size.width / 12);
    const int height = std::max(1, std::min(size.height / 4, lane * 2 / 3));
    const int range = std::max(1, size.width - width);
    const double speed = size.width * (0.25 + 0.03 * (i % 4));
    // Every other figure starts at the far side.
    const auto way = static_cast<int>(std::fmod(walked_for * speed + i % 2 * range, 2.0 * range));
    const int x = std::min({way, 2 * range - way, size.width - width});
    boxes.push_back({x, i * lane + std::max(0, lane - height) / 2, width, height});
  }
  return boxes;
}

Image SyntheticScene::frame(std::int64_t index) const {
  Image image(layout());
  render(index, image.view());
  return image;
}

void SyntheticScene::render(std::int64_t index, MutableFrameView to) const {
  std::copy_n(background_.view().data, to.layout.bytes(), to.data);
  bool bright = false;
  for (const Box& box : boxes(index)) paint_figure(to, box, bright = !bright);

  const Size size = options_.size;
  for (int y = 0; y < size.height; ++y) {
    const std::int8_t* noise = noise_.data() + scramble(options_.seed + 3, index, y) % noise_starts;
    std::uint8_t* row = to.luma(y);
    for (int x = 0; x < size.width; ++x)
      row[x] = static_cast<std::uint8_t>(std::clamp(row[x] + noise[x], 0, 255));
  }
}

}  // namespace ocelli
