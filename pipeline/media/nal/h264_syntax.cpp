#include <gst/codecparsers/gsth264parser.h>

#include "pipeline/media/nal/bit_reader.h"
#include "pipeline/media/nal/parameter_sets.h"
#include "pipeline/media/nal/syntax.h"

namespace ocelli::nal {
namespace {

constexpr unsigned most_references = 16;
constexpr unsigned most_macroblocks = 4096;  // a side; far past what is decoded, and far from an overflow

int type_of(Bytes unit) {
  return unit[0] & 0x9F;  // with the bit that marks a damaged unit, which matches no type
}

std::optional<int> reorder_frames(const GstH264SPS& sps) {
  const GstH264VUIParams& vui = sps.vui_parameters;
  if (vui.bitstream_restriction_flag) return std::min(vui.num_reorder_frames, most_references);
  return sps.pic_order_cnt_type == 2 ? std::optional(0) : std::nullopt;
}

std::optional<Sps> summary(const GstH264SPS& sps) {
  if (sps.num_ref_frames > most_references ||
      std::max(sps.pic_width_in_mbs_minus1, sps.pic_height_in_map_units_minus1) >= most_macroblocks) {
    return std::nullopt;
  }
  const Size coded{sps.width, sps.height};
  const GstH264VUIParams& vui = sps.vui_parameters;
  StreamFormat format{
      .codec = Codec::h264,
      .size = shown_size(coded, sps.frame_cropping_flag != 0, {sps.crop_rect_width, sps.crop_rect_height}),
      .declared_fps = frame_rate(vui.time_scale, 2.0 * vui.num_units_in_tick),
      .reference_frames = static_cast<int>(sps.num_ref_frames),
      .chroma = chroma_of(sps.chroma_format_idc),
      .bit_depth = 8 + sps.bit_depth_luma_minus8,
      .interlaced = !sps.frame_mbs_only_flag,
      .reorder_frames = reorder_frames(sps),
      .colorimetry = colorimetry_of(vui.video_full_range_flag, vui.matrix_coefficients)};
  format.allows_b_frames = sps.profile_idc != GST_H264_PROFILE_BASELINE &&
                           format.reorder_frames.value_or(format.reference_frames - 1) > 0;
  return Sps{.id = sps.id,
             .format = std::move(format),
             .coded = coded,
             .cropped_above = sps.frame_crop_top_offset > 0,
             .frame_number_bits = sps.log2_max_frame_num_minus4 + 4,
             .may_skip_numbers = sps.gaps_in_frame_num_value_allowed_flag != 0,
             .order_bits = sps.pic_order_cnt_type == 0 ? sps.log2_max_pic_order_cnt_lsb_minus4 + 4 : 0,
             .separate_planes = sps.separate_colour_plane_flag != 0};
}

// Section 7.3 of H.264. GStreamer's reader of slices would keep a quarter of a megabyte for each stream.
class H264Syntax final : public Syntax {
 public:
  int header_bytes() const override { return 1; }

  Kind kind(Bytes unit) const override {
    switch (type_of(unit)) {
      case GST_H264_NAL_SLICE:
      case GST_H264_NAL_SLICE_IDR:
        return Kind::slice;
      case GST_H264_NAL_SEI:
        return Kind::sei;
      case GST_H264_NAL_SPS:
        return Kind::sps;
      case GST_H264_NAL_PPS:
        return Kind::pps;
      default:
        return Kind::needless;
    }
  }

  SpsReading read_sps(Bytes unit) const override {
    GstH264NalUnit nal{.type = GST_H264_NAL_SPS,
                       .size = static_cast<guint>(unit.size()),
                       .valid = TRUE,
                       .data = const_cast<guint8*>(unit.data()),
                       .header_bytes = 1};
    GstH264SPS sps{};
    if (gst_h264_parse_sps(&nal, &sps) != GST_H264_PARSER_OK) {
      return {.broken_vui = sps.vui_parameters_present_flag != 0};
    }
    SpsReading reading{summary(sps)};
    gst_h264_sps_clear(&sps);
    return reading;
  }

  std::optional<Pps> read_pps(Bytes unit) const override {
    BitReader reader(unit.subspan(1));
    const Pps pps{.id = reader.number(), .sps_id = reader.number()};
    if (reader.failed() || pps.id >= GST_H264_MAX_PPS_COUNT || pps.sps_id >= GST_H264_MAX_SPS_COUNT) {
      return std::nullopt;
    }
    return pps;
  }

  std::optional<Slice> read_slice(Bytes unit, const ParameterSets& sets) const override {
    using enum SliceType;
    constexpr std::array types{predicted, bipredicted, intra, predicted, intra};
    BitReader reader(unit.subspan(1));
    Slice slice{.address = reader.number()};
    const int type = reader.number();
    const Pps* pps = sets.pps(reader.number());
    const Sps* sps = pps ? sets.sps(pps->sps_id) : nullptr;
    if (!sps || type >= 2 * std::ssize(types)) return std::nullopt;

    slice.sps_id = sps->id;
    slice.type = types.at(type % types.size());
    slice.random_access = slice.idr = type_of(unit) == GST_H264_NAL_SLICE_IDR;
    slice.disposable = (unit[0] & 0x60) == 0 && !slice.idr;
    if (sps->separate_planes) reader.bits(2);
    slice.frame_number = reader.bits(sps->frame_number_bits);
    if (sps->format.interlaced && reader.flag()) slice.field = reader.flag() ? Field::bottom : Field::top;
    if (slice.idr) reader.number();
    slice.order = reader.bits(sps->order_bits);
    return reader.failed() ? std::nullopt : std::optional(slice);
  }

  int recovery_count(int code) const override { return code; }

  Bytes recovery_point() const override {
    // With a count of 0, and no promise of an exact match.
    static constexpr std::array<std::uint8_t, 5> unit{GST_H264_NAL_SEI, GST_H264_SEI_RECOVERY_POINT, 1, 0x84,
                                                      0x80};
    return unit;
  }
};

}  // namespace

const Syntax& h264_syntax() {
  static const auto* const syntax =
      new H264Syntax;  // never destroyed, as capture's threads may outlive main()
  return *syntax;
}

}  // namespace ocelli::nal
