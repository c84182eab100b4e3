#include "cuda/nvdec/picture_params.h"

#include <algorithm>
#include <iterator>
#include <span>

namespace ocelli::cuda {

void drop_unused_references(Codec codec, CUVIDPICPARAMS& picture) {
  if (codec != Codec::h264) return;
  for (CUVIDH264DPBENTRY& entry : picture.CodecSpecific.h264.dpb) {
    if (entry.used_for_reference == 0 || entry.not_existing != 0) entry.PicIdx = -1;
  }
}

bool has_references(Codec codec, const CUVIDPICPARAMS& picture) {
  bool any = false;
  for_each_reference(codec, picture, [&](int) { any = true; });
  return any;
}

bool lacks_references(Codec codec, const CUVIDPICPARAMS& picture) {
  if (picture.intra_pic_flag == 0 && !has_references(codec, picture)) return true;
  if (codec == Codec::h264) return false;
  const CUVIDHEVCPICPARAMS& h265 = picture.CodecSpecific.hevc;
  const auto lacks = [&](std::span<const unsigned char> set, int count) {
    if (count < 0 || count > std::ssize(set)) return true;
    return std::ranges::any_of(set.first(count), [&](unsigned char entry) {
      return entry >= std::size(h265.RefPicIdx) || h265.RefPicIdx[entry] < 0;
    });
  };
  return lacks(h265.RefPicSetStCurrBefore, h265.NumPocStCurrBefore) ||
         lacks(h265.RefPicSetStCurrAfter, h265.NumPocStCurrAfter) ||
         lacks(h265.RefPicSetLtCurr, h265.NumPocLtCurr);
}

Size coded_size(Codec codec, const CUVIDPICPARAMS& picture) {
  constexpr int macroblock_side = 16;
  if (codec == Codec::h264)
    return {picture.PicWidthInMbs * macroblock_side, picture.FrameHeightInMbs * macroblock_side};
  const CUVIDHEVCPICPARAMS& h265 = picture.CodecSpecific.hevc;
  return {h265.pic_width_in_luma_samples, h265.pic_height_in_luma_samples};
}

int order_count(Codec codec, const CUVIDPICPARAMS& picture) {
  if (codec != Codec::h264) return picture.CodecSpecific.hevc.CurrPicOrderCntVal;
  const auto& [top, bottom] = picture.CodecSpecific.h264.CurrFieldOrderCnt;
  if (picture.field_pic_flag == 0) return std::min(top, bottom);
  return picture.bottom_field_flag != 0 ? bottom : top;
}

void keep_surfaces(CUVIDPICPARAMS& h265_picture, Surfaces surfaces) {
  CUVIDHEVCPICPARAMS& h265 = h265_picture.CodecSpecific.hevc;
  surfaces.reset(h265_picture.CurrPicIdx);
  for_each_reference(Codec::h265, h265_picture, [&](int surface) { surfaces.reset(surface); });
  int surface = 0;
  for (int entry = 0; entry < std::ssize(h265.RefPicIdx); ++entry) {
    if (h265.RefPicIdx[entry] >= 0) continue;
    while (surface < max_surfaces && !surfaces[surface]) ++surface;
    if (surface == max_surfaces) return;
    h265.RefPicIdx[entry] = surface++;
    // Further back than any real reference may be, so that none is mistaken for it.
    constexpr unsigned far_back = 1U << 16;
    h265.PicOrderCntVal[entry] = static_cast<int>(h265.CurrPicOrderCntVal - far_back - entry);
    h265.IsLongTerm[entry] = 0;
  }
}

}  // namespace ocelli::cuda
