#include "cpu/correlation.h"

#include <fmt/core.h>

#include <algorithm>
#include <opencv2/core.hpp>

#include "cpu/dot_products.h"
#include "cpu/mat.h"
#include "cpu/share_out.h"
#include "vision/pearson.h"

namespace ocelli::cpu {
namespace {

constexpr std::size_t picture_bytes = thumbnail_layout.bytes();
// A band of pictures stays in a core's second-level cache while all later ones stream past it.
constexpr int band_pictures = 4 * tile_rows;

class Comparison {
 public:
  Comparison(std::span<const std::uint8_t> thumbnails, float min_correlation)
      : thumbnails_(thumbnails), min_correlation_(min_correlation), moments_(count()), pairs_(count()) {}

  int count() const { return static_cast<int>(thumbnails_.size() / picture_bytes); }

  // OpenCV sums bytes in integers, and a double holds the totals exactly.
  void measure(int index) {
    const cv::Mat luma = luma_mat({picture(index), thumbnail_layout});
    moments_[index] = moments(picture_bytes, static_cast<std::int64_t>(cv::sum(luma)[0]),
                              static_cast<std::int64_t>(cv::norm(luma, cv::NORM_L2SQR)));
  }

  // Needs every picture measured. Bands may run at the same time.
  void compare_band(int band) {
    const int top = band * band_pictures;
    for (int column = top + 1; column < count(); column += tile_columns) {
      const int bottom = std::min({top + band_pictures, column + tile_columns - 1, count()});
      for (int row = top; row < bottom; row += tile_rows) compare_tile(row, column);
    }
  }

  std::vector<CorrelatedPair> pairs() const {
    std::vector<CorrelatedPair> all;
    for (const auto& some : pairs_) all.insert(all.end(), some.begin(), some.end());
    return all;
  }

 private:
  // A tile that overhangs the last picture repeats it.
  const std::uint8_t* picture(int index) const {
    return &thumbnails_[std::min(index, count() - 1) * picture_bytes];
  }

  void compare_tile(int row, int column) {
    TilePictures pictures{};
    for (int i = 0; i < tile_rows; ++i) pictures.rows[i] = picture(row + i);
    for (int j = 0; j < tile_columns; ++j) pictures.columns[j] = picture(column + j);
    const TileSums sums = dot_products(pictures);
    for (int first = row; first < row + tile_rows; ++first) {
      for (int second = std::max(column, first + 1); second < std::min(column + tile_columns, count());
           ++second) {
        const float value =
            pearson(picture_bytes, moments_[first], moments_[second], sums[first - row][second - column]);
        if (value >= min_correlation_) pairs_[first].push_back({first, second, value});
      }
    }
  }

  std::span<const std::uint8_t> thumbnails_;
  float min_correlation_;
  std::vector<Moments> moments_;
  std::vector<std::vector<CorrelatedPair>> pairs_;  // by their first picture
};

}  // namespace

std::vector<CorrelatedPair> correlate(std::span<const std::uint8_t> thumbnails, float min_correlation,
                                      int threads) {
  if (thumbnails.size() % picture_bytes != 0) {
    throw Error(ErrorCode::invalid_argument,
                fmt::format("{} bytes are not a whole number of thumbnails of {} bytes", thumbnails.size(),
                            picture_bytes));
  }
  Comparison comparison(thumbnails, min_correlation);
  share_out(comparison.count(), threads, [&](int index) { comparison.measure(index); });
  share_out(ceil_div(comparison.count(), band_pictures), threads,
            [&](int band) { comparison.compare_band(band); });
  return comparison.pairs();
}

}  // namespace ocelli::cpu
