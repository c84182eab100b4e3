#include <gst/codecparsers/gsth265parser.h>

#include <bit>

#include "pipeline/media/nal/bit_reader.h"
#include "pipeline/media/nal/parameter_sets.h"
#include "pipeline/media/nal/syntax.h"

namespace ocelli::nal {
namespace {

using Parser = std::unique_ptr<GstH265Parser, decltype(&gst_h265_parser_free)>;

int type_of(Bytes unit) {
  return unit[0] >> 1;  // with the bit that marks a damaged unit, which matches no type
}

int temporal_layer(Bytes unit) {
  return (unit[1] & 7) - 1;
}

GstH265NalUnit identified(Bytes unit) {
  return {.type = static_cast<guint8>(type_of(unit)),
          .temporal_id_plus1 = static_cast<guint8>(temporal_layer(unit) + 1),
          .size = static_cast<guint>(unit.size()),
          .valid = TRUE,
          .data = const_cast<guint8*>(unit.data()),
          .header_bytes = 2};
}

std::optional<Sps> summary(const GstH265SPS& sps) {
  const Size coded{sps.width, sps.height};
  const int top = sps.max_sub_layers_minus1;
  const int block =
      8 << (sps.log2_min_luma_coding_block_size_minus3 + sps.log2_diff_max_min_luma_coding_block_size);
  const unsigned blocks = ceil_div(sps.width, block) * ceil_div(sps.height, block);
  if (blocks == 0) return std::nullopt;
  return Sps{
      .id = sps.id,
      .format = {.codec = Codec::h265,
                 .size = shown_size(coded, sps.conformance_window_flag != 0,
                                    {sps.crop_rect_width, sps.crop_rect_height}),
                 .declared_fps = frame_rate(sps.vui_params.time_scale, sps.vui_params.num_units_in_tick),
                 .reference_frames = sps.max_dec_pic_buffering_minus1[top],
                 .chroma = chroma_of(sps.chroma_format_idc),
                 .bit_depth = 8 + sps.bit_depth_luma_minus8,
                 .interlaced = sps.vui_params.field_seq_flag != 0,
                 .reorder_frames = sps.max_num_reorder_pics[top],
                 .allows_b_frames = sps.max_num_reorder_pics[top] > 0,
                 .colorimetry = colorimetry_of(sps.vui_params.video_full_range_flag,
                                               sps.vui_params.matrix_coefficients)},
      .coded = coded,
      .cropped_above = sps.conf_win_top_offset > 0,
      .order_bits = sps.log2_max_pic_order_cnt_lsb_minus4 + 4,
      .separate_planes = sps.separate_colour_plane_flag != 0,
      .address_bits = static_cast<int>(std::bit_width(blocks - 1)),
      .top_layer = top};
}

// Section 7.3 of H.265. GStreamer's reader of slices would keep half a megabyte for each stream.
class H265Syntax final : public Syntax {
 public:
  int header_bytes() const override { return 2; }

  Kind kind(Bytes unit) const override {
    const bool base_layer =
        unit.size() >= 2 && (unit[0] & 1) == 0 && unit[1] < 8 && temporal_layer(unit) >= 0;
    if (!base_layer) return Kind::needless;
    const int type = type_of(unit);
    switch (type) {
      case GST_H265_NAL_VPS:
        return Kind::vps;
      case GST_H265_NAL_SPS:
        return Kind::sps;
      case GST_H265_NAL_PPS:
        return Kind::pps;
      case GST_H265_NAL_EOS:
      case GST_H265_NAL_EOB:
        return Kind::end_of_sequence;
      case GST_H265_NAL_PREFIX_SEI:
        return Kind::sei;
      case GST_H265_NAL_SUFFIX_SEI:
        return Kind::suffix_sei;
      default:
        return type <= GST_H265_NAL_SLICE_RASL_R ||
                       (type >= GST_H265_NAL_SLICE_BLA_W_LP && type <= GST_H265_NAL_SLICE_CRA_NUT)
                   ? Kind::slice
                   : Kind::needless;
    }
  }

  SpsReading read_sps(Bytes unit) const override {
    static GstH265Parser* const parser = gst_h265_parser_new();  // large, and this call leaves it alone
    GstH265NalUnit nal = identified(unit);
    GstH265SPS sps{};
    if (gst_h265_parse_sps(parser, &nal, &sps, TRUE) == GST_H265_PARSER_OK) return {summary(sps)};
    return {.broken_vui = sps.vui_parameters_present_flag != 0};
  }

  std::optional<Pps> read_pps(Bytes unit) const override {
    BitReader reader(unit.subspan(2));
    const Pps pps{.id = reader.number(),
                  .sps_id = reader.number(),
                  .dependent_slices = reader.flag(),
                  .output_flag = reader.flag(),
                  .extra_bits = reader.bits(3)};
    if (reader.failed() || pps.id >= GST_H265_MAX_PPS_COUNT || pps.sps_id >= GST_H265_MAX_SPS_COUNT) {
      return std::nullopt;
    }
    return pps;
  }

  std::optional<Slice> read_slice(Bytes unit, const ParameterSets& sets) const override {
    constexpr std::array types{SliceType::bipredicted, SliceType::predicted, SliceType::intra};
    const int unit_type = type_of(unit);
    Slice slice{.random_access = GST_H265_IS_NAL_TYPE_IRAP(unit_type),
                .idr = GST_H265_IS_NAL_TYPE_IDR(unit_type),
                .skipped_leading = GST_H265_IS_NAL_TYPE_RASL(unit_type)};
    BitReader reader(unit.subspan(2));
    const bool first = reader.flag();
    if (slice.random_access) reader.flag();
    const Pps* pps = sets.pps(reader.number());
    const Sps* sps = pps ? sets.sps(pps->sps_id) : nullptr;
    if (!sps) return std::nullopt;

    slice.sps_id = sps->id;
    // An even type says only that no picture of its own temporal layer refers to it.
    slice.disposable = !slice.random_access && unit_type % 2 == 0 && temporal_layer(unit) >= sps->top_layer;
    if (!first) {
      slice.dependent = pps->dependent_slices && reader.flag();
      slice.address = std::max(1, reader.bits(sps->address_bits));
    }
    if (!slice.dependent) {
      reader.bits(pps->extra_bits);
      const int type = reader.number();
      if (type >= std::ssize(types)) return std::nullopt;
      slice.type = types.at(type);
      reader.bits((pps->output_flag ? 1 : 0) + (sps->separate_planes ? 2 : 0));
      if (!slice.idr) slice.order = reader.bits(sps->order_bits);
    }
    return reader.failed() ? std::nullopt : std::optional(slice);
  }

  std::optional<std::vector<int>> read_references(Bytes unit, const ParameterSets& sets) const override {
    const std::optional<Slice> slice = read_slice(unit, sets);
    if (!slice) return std::nullopt;
    const Parser parser(gst_h265_parser_new(), gst_h265_parser_free);
    const std::vector<std::uint8_t> stream = sets.units_for(slice->sps_id);
    for (Bytes rest = stream; !rest.empty();) {
      GstH265NalUnit set = identified(take_unit(rest));
      gst_h265_parser_parse_nal(parser.get(), &set);
    }
    GstH265NalUnit nal = identified(unit);
    GstH265SliceHdr header{};
    if (gst_h265_parser_parse_slice_hdr(parser.get(), &nal, &header) != GST_H265_PARSER_OK)
      return std::nullopt;
    const GstH265ShortTermRefPicSet& set =
        header.short_term_ref_pic_set_sps_flag
            ? header.pps->sps->short_term_ref_pic_set[header.short_term_ref_pic_set_idx]
            : header.short_term_ref_pic_sets;
    std::vector<int> references;
    const auto add = [&](std::span<const gint32> differences, std::size_t count) {
      std::ranges::copy(differences.first(std::min(count, differences.size())),
                        std::back_inserter(references));
    };
    add(set.DeltaPocS0, set.NumNegativePics);
    add(set.DeltaPocS1, set.NumPositivePics);
    gst_h265_slice_hdr_free(&header);
    return references;
  }

  // It is signed: odd codes are positive, and one that is not positive needs no recovery.
  int recovery_count(int code) const override { return code % 2 == 1 ? (code + 1) / 2 : 0; }
};

}  // namespace

const Syntax& h265_syntax() {
  static const auto* const syntax =
      new H265Syntax;  // never destroyed, as capture's threads may outlive main()
  return *syntax;
}

}  // namespace ocelli::nal
