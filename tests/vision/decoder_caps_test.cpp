#include "vision/decoder_caps.h"

#include <gmock/gmock.h>

#include "tests/support/pretend_decoder_caps.h"
#include "vision/error.h"

namespace ocelli {
namespace {

using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

constexpr StreamInfo h264{.size = {1920, 1080}};
constexpr StreamInfo h265{.size = {1920, 1080}, .codec = Codec::h265};

struct DecoderCapsTest : ::testing::Test {
  DecodeRoute route(const StreamInfo& stream) const {
    return choose_route(caps, stream, DecoderChoice::automatic);
  }

  DecoderCaps caps = testing::pretend_decoder_caps({Codec::h264, Codec::h265});
};

TEST_F(DecoderCapsTest, TakesSizesToTheirEdgesAndNamesThem) {
  caps[Codec::h264] = {
      .smallest = {48, 16}, .largest = {4096, 2304}, .max_pixels = Size{4096, 2048}.pixels()};
  for (const Size size : {Size{48, 16}, Size{4096, 2048}, Size{2048, 2304}}) {
    EXPECT_EQ(caps.refusal({size}), "") << size.width;
  }
  for (const Size size : {Size{47, 16}, Size{48, 15}, Size{4097, 16}, Size{48, 2305}, Size{4096, 2049}}) {
    EXPECT_FALSE(caps.takes({size})) << size.width << 'x' << size.height;
  }
  EXPECT_THAT([&] { caps.require({{32, 32}}); },
              ThrowsMessage<Error>(HasSubstr("from 48x16 to 4096x2304, not at 32x32")));
}

TEST_F(DecoderCapsTest, SaysWhyACodecIsLeftOut) {
  EXPECT_THAT(caps.refusal({.size = {}, .codec = Codec::mjpeg}), HasSubstr("no decoder for the codec"));
  caps[Codec::mjpeg].lack = "it does not pay";
  EXPECT_EQ(caps.refusal({.codec = Codec::mjpeg}), "it does not pay");
}

TEST_F(DecoderCapsTest, H264WiderThanTheHardwareTakesGoesToSoftware) {
  const StreamInfo wide{.size = {5120, 1440}};
  EXPECT_EQ(route(wide), DecodeRoute::software);
  EXPECT_EQ(choose_route(caps, wide, DecoderChoice::hardware), DecodeRoute::none);
  EXPECT_EQ(route({.size = wide.size, .codec = Codec::h265}), DecodeRoute::hardware);
  EXPECT_EQ(choose_route(caps, h264, DecoderChoice::software), DecodeRoute::software);
}

TEST_F(DecoderCapsTest, DeepOrFinelySampledColourGoesToSoftware) {
  EXPECT_EQ(route(h265), DecodeRoute::hardware);
  for (const StreamInfo& stream :
       {StreamInfo{.codec = Codec::h265, .bit_depth = 10}, StreamInfo{.chroma = Chroma::yuv422},
        StreamInfo{.chroma = Chroma::yuv444}}) {
    EXPECT_EQ(route(stream), DecodeRoute::software);
    EXPECT_THAT(caps.refusal(stream), HasSubstr("8 bits and 4:2:0"));
  }
}

TEST(SharedDecoder, HoldsAsManyStreamsAsItsSurfacesAndItsEngineAllow) {
  EXPECT_EQ(streams_per_shared_decoder({.size = {640, 360}}), 8);
  EXPECT_EQ(streams_per_shared_decoder({.size = {640, 360}, .reference_frames = 3}), 4);
  EXPECT_EQ(streams_per_shared_decoder(h264), 5);
  EXPECT_EQ(streams_per_shared_decoder({.reference_frames = 16}), 1);
  EXPECT_EQ(streams_per_shared_decoder({.size = {640, 360}, .codec = Codec::h265, .reference_frames = 2}), 5);
  EXPECT_EQ(streams_per_shared_decoder({.size = {640, 360}, .reference_frames = 2, .b_frames = true}), 1);
  EXPECT_EQ(streams_per_shared_decoder({.size = {640, 360}, .interlaced = true}), 1);
  EXPECT_EQ(streams_per_shared_decoder({.size = {640, 360}, .codec = Codec::mjpeg}), 1);
}

}  // namespace
}  // namespace ocelli
