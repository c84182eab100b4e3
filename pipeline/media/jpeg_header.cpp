#include "pipeline/media/jpeg_header.h"

// clang-format off
#include <cstdio>  // which jpeglib.h needs before it
#include <jpeglib.h>
// clang-format on

#include <algorithm>
#include <array>

namespace ocelli {
namespace {

using Bytes = std::vector<std::uint8_t>;

constexpr int components = 3;

// The start of an image, with the standard's Huffman tables, and its quantizers if there is a quality.
Bytes standard_tables(int quality) {
  jpeg_error_mgr errors{};
  jpeg_compress_struct jpeg{};
  jpeg.err = jpeg_std_error(&errors);
  jpeg_create_compress(&jpeg);
  std::array<std::uint8_t, 1024> room{};  // they take 574 bytes
  std::uint8_t* start = room.data();
  unsigned long size = room.size();
  jpeg_mem_dest(&jpeg, &start, &size);
  jpeg.in_color_space = JCS_YCbCr;
  jpeg.input_components = components;
  jpeg_set_defaults(&jpeg);
  jpeg_set_quality(&jpeg, quality, TRUE);
  for (const int table : {0, 1}) jpeg.quant_tbl_ptrs[table]->sent_table = quality == 0;
  jpeg_write_tables(&jpeg);
  jpeg_destroy_compress(&jpeg);
  return {start, start + size - 2};  // less the end of the image
}

void add_segment(Bytes& to, int marker, std::initializer_list<int> fields, const Bytes& more = {}) {
  const int length = static_cast<int>(2 + fields.size() + more.size());
  for (const int byte : {0xFF, marker, length >> 8, length}) to.push_back(static_cast<std::uint8_t>(byte));
  for (const int byte : fields) to.push_back(static_cast<std::uint8_t>(byte));
  to.insert(to.end(), more.begin(), more.end());
}

}  // namespace

Bytes JpegHeader::bytes() const {
  const int given = std::min(static_cast<int>(quantizers.size()), components);
  Bytes header = standard_tables(given == 0 ? std::clamp(quality, 1, 99) : 0);
  for (int i = 0; i < given; ++i) {
    add_segment(header, 0xDB, {(quantizers[i].size() > DCTSIZE2 ? 0x10 : 0) | i}, quantizers[i]);
  }
  if (restart_interval > 0) add_segment(header, 0xDD, {restart_interval >> 8, restart_interval});
  const int last = given == 0 ? 1 : given - 1;
  add_segment(header, 0xC0,
              {8, size.height >> 8, size.height, size.width >> 8, size.width, components,  //
               1, full_height_chroma ? 0x21 : 0x22, 0,                                     //
               2, 0x11, std::min(1, last),                                                 //
               3, 0x11, last});
  add_segment(header, 0xDA, {components, 1, 0x00, 2, 0x11, 3, 0x11, 0, DCTSIZE2 - 1, 0});
  return header;
}

}  // namespace ocelli
