#include "pipeline/decode/routed_decoder.h"

#include <gmock/gmock.h>

#include "pipeline/decode/software_decoder.h"
#include "tests/pipeline/engine/watched_device.h"
#include "tests/pipeline/media/sample_video.h"
#include "vision/error.h"

namespace ocelli {
namespace {

using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

// A GPU that takes H.264 up to 160 pixels a side.
struct RoutedDecoderTest : ::testing::Test {
  RoutedDecoderTest() {
    device.claimed_info = {.kind = DeviceKind::cuda, .decode_engines = 1};
    device.claimed_info.decoder_caps[Codec::h264] = CodecCaps::up_to(160);
    device.hardware_decoder = [this](const StreamFormat& format) {
      ++opened_in_hardware;
      return open_software_decoder(format);
    };
  }

  void decode(RoutedDecoder& decoder, Size size) {
    const SyntheticScene scene = testing::busy_scene(size);
    decoder.decode(encode_scene(scene, 1, encoding_of(scene)).at(0),
                   [this](const DecodedPicture&, FrameRing&) { ++pictures; });
  }

  testing::WatchedDevice device;
  int opened_in_hardware = 0;
  int pictures = 0;
};

TEST_F(RoutedDecoderTest, AStreamPastTheCapsGoesToSoftwareAndComesBackWhenItFits) {
  RoutedDecoder decoder(device, DecoderChoice::automatic);
  decode(decoder, {176, 120});
  EXPECT_EQ(opened_in_hardware, 0);
  EXPECT_THAT(decoder.fallback_reason(), HasSubstr("not at 176x120"));
  decode(decoder, {160, 120});
  EXPECT_EQ(opened_in_hardware, 1);
  EXPECT_EQ(decoder.fallback_reason(), "");
  EXPECT_EQ(pictures, 2);
}

TEST_F(RoutedDecoderTest, AChoiceIsNeverOverruled) {
  RoutedDecoder hardware(device, DecoderChoice::hardware);
  EXPECT_THAT([&] { decode(hardware, {176, 120}); }, ThrowsMessage<Error>(HasSubstr("not at 176x120")));
  EXPECT_EQ(hardware.route(), DecodeRoute::none);

  RoutedDecoder software(device, DecoderChoice::software);
  decode(software, {160, 120});
  EXPECT_EQ(software.route(), DecodeRoute::software);
  EXPECT_EQ(software.fallback_reason(), "");
  EXPECT_EQ(opened_in_hardware, 0);
}

TEST_F(RoutedDecoderTest, TheDriverHasTheLastWord) {
  device.hardware_decoder = [](const StreamFormat&) -> std::unique_ptr<Decoder> {
    throw Error(ErrorCode::resource_exhausted, "no more decoders");
  };
  RoutedDecoder decoder(device, DecoderChoice::automatic);
  decode(decoder, {160, 120});
  EXPECT_EQ(decoder.route(), DecodeRoute::software);
  EXPECT_EQ(decoder.fallback_reason(), "no more decoders");
  EXPECT_EQ(pictures, 1);
}

}  // namespace
}  // namespace ocelli
