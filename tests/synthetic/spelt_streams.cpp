#include "tests/synthetic/spelt_streams.h"

#include <algorithm>
#include <bit>
#include <bitset>
#include <opencv2/core.hpp>

#include "pipeline/media/frame_mats.h"
#include "pipeline/media/nal/access_unit_assembler.h"

namespace ocelli {
namespace {

constexpr int side = 16;  // of a macroblock
constexpr int columns = 8;
constexpr int rows = 6;

std::string exp_golomb(unsigned value) {
  const std::string bits = std::bitset<32>(value + 1).to_string();
  return bits.substr(bits.size() - (2 * std::bit_width(value + 1) - 1));
}

// The slice of one whole picture. Macroblocks in the columns `drawn` carry their samples (I_PCM), and the
// others are skipped, which copies them from the frame before.
std::vector<std::uint8_t> slice_of(const cv::Mat& luma, int frame, nal::Field field, cv::Range drawn) {
  const bool intra = frame == 0;
  const int bottom = field == nal::Field::bottom ? 1 : 0;
  const bool idr = intra && bottom == 0;
  const int row_step = field == nal::Field::none ? 1 : 2;
  std::string bits = "1" + exp_golomb(intra ? 7 : 5) + "1" + std::bitset<4>(frame).to_string();
  bits += row_step == 1 ? "0" : "1" + std::to_string(bottom);
  bits += (idr ? "1" : "") + std::bitset<8>(2 * frame + bottom).to_string();
  bits += intra ? "" : "00";  // the usual references
  bits += idr ? "00" : "0";   // kept in the usual way
  bits += "1010";             // and no deblocking

  unsigned skipped = 0;
  for (int block = 0; block < columns * rows / row_step; ++block) {
    const int column = block % columns;
    if (column < drawn.start || column >= drawn.end) {
      ++skipped;
      continue;
    }
    bits += intra ? exp_golomb(25) : exp_golomb(skipped) + exp_golomb(30);
    skipped = 0;
    bits.resize(round_up<std::size_t>(bits.size(), 8), '0');
    for (int i = 0; i < side * side; ++i) {
      const int y = (block / columns * side + i / side) * row_step + bottom;
      bits += std::bitset<8>(luma.at<std::uint8_t>(y, column * side + i % side)).to_string();
    }
    for (int i = 0; i < side * side / 2; ++i) bits += "10000000";  // gray
  }
  if (skipped > 0) bits += exp_golomb(skipped);
  return unit_of({static_cast<std::uint8_t>(idr ? 0x65 : 0x41)}, bits);
}

}  // namespace

std::vector<std::uint8_t> unit_of(std::vector<std::uint8_t> start, std::string bits) {
  std::erase(bits, ' ');
  bits += '1';
  bits.resize(round_up<std::size_t>(bits.size(), 8), '0');
  for (std::size_t at = 0; at < bits.size(); at += 8) {
    const auto byte = static_cast<std::uint8_t>(std::stoi(bits.substr(at, 8), nullptr, 2));
    if (byte <= 3 && start.size() > 2 && start.back() == 0 && start[start.size() - 2] == 0)
      start.push_back(3);
    start.push_back(byte);
  }
  return start;
}

SpeltStream field_stream(int frames) {
  SpeltStream stream;
  nal::AccessUnitAssembler assembler(nal::h264_syntax(),
                                     [&](AccessUnit unit, bool) { stream.units.push_back(std::move(unit)); });
  // Main profile, with picture order counts of 8 bits, two reference frames and no reorder hint.
  assembler.add(unit_of({0x67, 77, 0, 30}, "1 1 1 00101 011 0" + exp_golomb(columns - 1) +
                                               exp_golomb(rows / 2 - 1) + "0 0 1 0 0"),
                {});
  assembler.add(unit_of({0x68}, "1 1 0 0 1 1 1 0 00 1 1 1 1 0 0"), {});

  Image picture({{columns * side, rows * side}, PixelFormat::nv12});
  std::fill_n(picture.view().data, picture.layout().bytes(), 128);
  const cv::Mat luma = luma_mat(picture.view());
  cv::RNG random(1);
  for (int frame = 0; frame < frames; ++frame) {
    const cv::Range drawn =
        frame == 0 ? cv::Range(0, columns) : cv::Range(frame % columns, frame % columns + 1);
    random.fill(luma.colRange(drawn.start * side, drawn.end * side), cv::RNG::UNIFORM, 16, 236);
    const auto parts =
        frame % 5 == 3 ? std::vector{nal::Field::none} : std::vector{nal::Field::top, nal::Field::bottom};
    for (const nal::Field field : parts)
      assembler.add(slice_of(luma, frame, field, drawn), {frame * std::chrono::milliseconds(40), {}});
    stream.pictures.push_back(picture);
  }
  assembler.flush();
  return stream;
}

}  // namespace ocelli
