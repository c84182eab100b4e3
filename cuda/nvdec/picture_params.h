#pragma once

#include <bitset>

#include "cuda/nvdec/nvcuvid.h"
#include "vision/codec.h"
#include "vision/geometry.h"

// What differs between the codecs in the parameters that the driver's parser gives for a picture.
namespace ocelli::cuda {

// More than a parser or a decoder ever has.
inline constexpr int max_surfaces = 32;
using Surfaces = std::bitset<max_surfaces>;

// Calls `visit` with the index of each picture that is kept for reference, which it may change.
template <typename Params, typename Visit>
void for_each_reference(Codec codec, Params& picture, const Visit& visit) {
  if (codec == Codec::h264) {
    for (auto& entry : picture.CodecSpecific.h264.dpb) {
      if (entry.PicIdx >= 0) visit(entry.PicIdx);
    }
  } else {
    for (auto& index : picture.CodecSpecific.hevc.RefPicIdx) {
      if (index >= 0) visit(index);
    }
  }
}

// Takes out the pictures that H.264's parser lists only because it has yet to show them.
void drop_unused_references(Codec codec, CUVIDPICPARAMS& picture);
bool has_references(Codec codec, const CUVIDPICPARAMS& picture);
// Whether it is predicted from a picture that was never decoded. The hardware then reads some other.
bool lacks_references(Codec codec, const CUVIDPICPARAMS& picture);

Size coded_size(Codec codec, const CUVIDPICPARAMS& picture);
int order_count(Codec codec, const CUVIDPICPARAMS& picture);

// The driver forgets an H.265 picture as soon as one is decoded that does not list it. This lists `surfaces`
// as kept for later pictures, which this one cannot be predicted from. It must not lack references.
void keep_surfaces(CUVIDPICPARAMS& h265_picture, Surfaces surfaces);

}  // namespace ocelli::cuda
