#pragma once

#include <optional>
#include <vector>

#include "pipeline/media/nal/annex_b.h"
#include "vision/decoder.h"

namespace ocelli::nal {

class ParameterSets;

enum class Kind {
  slice,
  vps,
  sps,
  pps,
  sei,              // about the picture that follows
  suffix_sei,       // about the picture before
  end_of_sequence,  // where decoders must see it
  needless,         // delimiters, filler, further layers, and whatever is unknown
};

// What is needed here of a sequence parameter set, and below of a picture parameter set.
struct Sps {
  int id = 0;
  StreamFormat format;  // without its description
  Size coded;           // the picture before it is cropped
  bool cropped_above = false;
  int frame_number_bits = 0;      // H.264
  bool may_skip_numbers = false;  // H.264
  int order_bits = 0;             // of a slice's picture order count; 0 if slices have none
  bool separate_planes = false;
  int address_bits = 0;  // H.265
  int top_layer = 0;     // H.265: the highest temporal layer
};

struct Pps {
  int id = 0;
  int sps_id = 0;
  // H.265: what a slice's header has before its picture order count.
  bool dependent_slices = false;
  bool output_flag = false;
  int extra_bits = 0;
};

enum class SliceType { intra, predicted, bipredicted };
enum class Field { none, top, bottom };

// The start of a slice's header.
struct Slice {
  int sps_id = 0;
  int address = 0;         // 0 for a picture's first
  bool dependent = false;  // it has only an address, and shares the rest with the slice before
  SliceType type = SliceType::intra;
  bool random_access = false;  // of an IDR, CRA or BLA picture
  bool idr = false;
  bool skipped_leading = false;  // of a RASL picture
  bool disposable = false;
  Field field = Field::none;
  int frame_number = 0;
  int order = 0;  // the low bits of the picture order count
};

// How one codec's NAL units are read. They are given without a start code, and are not empty. It has no
// state, so any thread may call it.
class Syntax {
 public:
  virtual ~Syntax() = default;

  virtual int header_bytes() const = 0;
  // The other calls take only units of their own kind.
  virtual Kind kind(Bytes unit) const = 0;

  struct SpsReading {
    std::optional<Sps> sps;
    bool broken_vui = false;  // only its last part, the video usability information, cannot be read
  };
  virtual SpsReading read_sps(Bytes unit) const = 0;
  virtual std::optional<Pps> read_pps(Bytes unit) const = 0;
  // Empty if it is damaged, or its parameter sets are unknown.
  virtual std::optional<Slice> read_slice(Bytes unit, const ParameterSets& sets) const = 0;

  // The pictures that a slice keeps for reference, as differences from its picture order count. Empty if its
  // header does not say. It is slow.
  virtual std::optional<std::vector<int>> read_references(Bytes, const ParameterSets&) const {
    return std::nullopt;
  }
  // The value of a recovery point's count, which has been read as unsigned.
  virtual int recovery_count(int code) const = 0;
  // An SEI without which decoders show nothing of a stream that has no IDR picture; empty if they need none.
  virtual Bytes recovery_point() const { return {}; }
};

const Syntax& h264_syntax();
const Syntax& h265_syntax();

// Of a parameter set's chroma_format_idc.
constexpr Chroma chroma_of(int format) {
  constexpr std::array formats{Chroma::yuv420, Chroma::yuv420, Chroma::yuv422, Chroma::yuv444};
  return formats.at(format);
}

// Of the video usability information, in which both are 0 unless they are given.
constexpr Colorimetry colorimetry_of(int full_range_flag, int matrix_coefficients) {
  return {.full_range = full_range_flag != 0, .bt709 = matrix_coefficients == 1};
}

// What is shown of a coded picture. A crop that does not fit it is ignored.
constexpr Size shown_size(Size coded, bool crops, Size cropped) {
  const bool fits = cropped.width > 0 && cropped.width <= coded.width && cropped.height > 0 &&
                    cropped.height <= coded.height;
  return crops && fits ? cropped : coded;
}

// Of a parameter set's timing; 0 if no camera has such a rate.
constexpr double frame_rate(double ticks_per_second, double ticks_per_frame) {
  const double fps = ticks_per_frame > 0 ? ticks_per_second / ticks_per_frame : 0;
  return fps >= 0.001 && fps <= 1000 ? fps : 0;
}

}  // namespace ocelli::nal
