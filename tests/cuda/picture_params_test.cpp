#include "cuda/nvdec/picture_params.h"

#include <gmock/gmock.h>

#include <algorithm>

namespace ocelli::cuda {
namespace {

// Decoded into surface 3, and predicted from surface 4, which is its second entry.
CUVIDPICPARAMS h265_picture() {
  CUVIDPICPARAMS picture{};
  picture.CurrPicIdx = 3;
  CUVIDHEVCPICPARAMS& h265 = picture.CodecSpecific.hevc;
  std::ranges::fill(h265.RefPicIdx, -1);
  h265.RefPicIdx[1] = 4;
  h265.PicOrderCntVal[1] = 6;
  h265.NumPocStCurrBefore = 1;
  h265.RefPicSetStCurrBefore[0] = 1;
  return picture;
}

TEST(PictureParamsTest, EveryOtherSurfaceIsListedOnceAndTheReferencesStay) {
  CUVIDPICPARAMS picture = h265_picture();
  keep_surfaces(picture, 0xFFFF);
  const CUVIDHEVCPICPARAMS& h265 = picture.CodecSpecific.hevc;
  EXPECT_THAT(h265.RefPicIdx, ::testing::ElementsAre(0, 4, 1, 2, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, -1));
  EXPECT_EQ(h265.PicOrderCntVal[1], 6);
}

TEST(PictureParamsTest, AReferenceThatWasNeverDecodedIsNoticed) {
  CUVIDPICPARAMS picture = h265_picture();
  EXPECT_FALSE(lacks_references(Codec::h265, picture));
  picture.CodecSpecific.hevc.NumPocStCurrAfter = 1;
  EXPECT_TRUE(lacks_references(Codec::h265, picture));
}

TEST(PictureParamsTest, OnlyAnIntraPictureNeedsNoReference) {
  CUVIDPICPARAMS picture{};
  drop_unused_references(Codec::h264, picture);
  EXPECT_TRUE(lacks_references(Codec::h264, picture));
  picture.intra_pic_flag = 1;
  EXPECT_FALSE(lacks_references(Codec::h264, picture));
}

}  // namespace
}  // namespace ocelli::cuda
