#include <fmt/core.h>
#include <gst/gst.h>

#include <future>

#include "pipeline/calibration/samples.h"
#include "pipeline/capture/clip_reader.h"
#include "pipeline/decode/routed_decoder.h"
#include "pipeline/decode/software_decoder.h"
#include "pipeline/media/bitstream.h"
#include "tests/cuda/decoded.h"
#include "tests/cuda/gpu_test.h"
#include "tests/support/eventually.h"
#include "tests/support/temp_dir.h"
#include "vision/error.h"

namespace ocelli::testing {
namespace {

using Clip = std::vector<AccessUnit>;

constexpr Size size{640, 360};

// From Cisco's encoder, which shares nothing with x264.
Clip openh264_clip(int speed) {
  const TempDir folder;
  gst_init(nullptr, nullptr);
  const std::string description = fmt::format(
      "videotestsrc num-buffers=24 horizontal-speed={} ! video/x-raw,format=I420,width={},height={} ! "
      "openh264enc gop-size=10 bitrate=2000000 enable-frame-skip=false ! h264parse ! matroskamux ! filesink "
      "location={}",
      speed, size.width, size.height, (folder / "clip.mkv").string());
  GstElement* pipeline = gst_parse_launch(description.c_str(), nullptr);
  gst_element_set_state(pipeline, GST_STATE_PLAYING);
  const auto ends = static_cast<GstMessageType>(GST_MESSAGE_EOS | GST_MESSAGE_ERROR);
  if (GstMessage* end = gst_bus_timed_pop_filtered(GST_ELEMENT_BUS(pipeline), 30 * GST_SECOND, ends))
    gst_message_unref(end);
  gst_element_set_state(pipeline, GST_STATE_NULL);
  gst_object_unref(pipeline);

  Clip units;
  ClipReader reader(folder / "clip.mkv");
  while (auto unit = reader.next()) units.push_back(*unit);
  return units;
}

struct DecoderSharing : GpuTest {
  // One private decoder reaches the watermark, so every stream after it shares.
  void SetUp() override {
    GpuTest::SetUp();
    if (IsSkipped()) return;
    const Clip sample = calibration_sample(Codec::h264, small_sample);
    device->decoders().share_from(1, sample);
    first = started(sample);
  }

  std::unique_ptr<Decoder> started(const Clip& clip) {
    auto decoder = device->decoders().open(*clip.front().format);
    play(*decoder, {clip.front()});
    return decoder;
  }

  // Damaged units are passed over. No copy is awaited before the end, so each must hold its own against the
  // pictures that follow it through the same surfaces.
  Decoded play(Decoder& decoder, const Clip& clip) {
    Decoded decoded;
    std::vector<FrameSlot> slots;
    const auto take = [&](const DecodedPicture& picture) {
      slots.push_back(decoded.start_taking(picture, device->ring(decoder.memory())));
    };
    for (std::size_t i = 0; i <= clip.size(); ++i) {
      try {
        i < clip.size() ? decoder.decode(clip[i], take) : decoder.flush(take);
      } catch (const Error& error) {
        if (error.code() != ErrorCode::damaged && error.code() != ErrorCode::unsupported) throw;
      }
    }
    decoder.await_copies();
    decoded.download(slots);
    return decoded;
  }

  // Plays the clips round and round, each on its own thread, in one shared decoder with whatever `trouble`
  // opens.
  void expect_unharmed(const std::vector<Clip>& clips, const std::function<void()>& trouble) {
    std::vector<std::unique_ptr<Decoder>> decoders;
    decoders.reserve(clips.size());
    for (const Clip& clip : clips) decoders.push_back(started(clip));
    ASSERT_EQ(device->decoders().use().decoders, 2);
    ASSERT_EQ(device->decoders().use().shared_streams, std::ssize(clips));

    std::atomic<bool> done = false;
    std::vector<std::future<std::size_t>> differences;
    for (std::size_t i = 0; i < clips.size(); ++i) {
      const Decoded wanted = play(*open_software_decoder(*clips[i].front().format), clips[i]);
      EXPECT_EQ(wanted.pictures.size(), clips[i].size());
      differences.push_back(std::async(std::launch::async, [&, i, wanted] {
        std::size_t count = 0;
        for (int round = 0; round < 3 || !done; ++round)
          count += play(*decoders[i], clips[i]).differences_from(wanted);
        return count;
      }));
    }
    EXPECT_NO_THROW(trouble());
    done = true;
    for (auto& each : differences) EXPECT_EQ(each.get(), 0U);
  }

  // Opens a stream that must land beside the others.
  std::unique_ptr<Decoder> neighbour(const Clip& clip) {
    auto decoder = started(clip);
    EXPECT_TRUE(decoder->shared());
    EXPECT_EQ(device->decoders().use().decoders, 2);
    return decoder;
  }

  static std::vector<Clip> mixed_clips() {
    return {scene_clip(size, Codec::h264), openh264_clip(3), scene_clip(size, Codec::h264, 2, 2)};
  }

  std::unique_ptr<Decoder> first;
};

TEST_F(DecoderSharing, StartsAtTheWatermarkAndIsForH264Only) {
  EXPECT_FALSE(first->shared());
  EXPECT_FALSE(started(calibration_sample(Codec::h265, small_sample))->shared());
  std::vector<std::unique_ptr<Decoder>> decoders;
  const Clip clip = scene_clip(size, Codec::h264);
  while (decoders.size() < 9) decoders.push_back(started(clip));
  EXPECT_EQ(device->decoders().use().decoders, 3);
  decoders.clear();
  EXPECT_EQ(device->decoders().use().decoders, 1);
}

TEST_F(DecoderSharing, AFullDecoderGivesEveryStreamItsOwnPictures) {
  std::vector<Clip> clips;
  clips.reserve(8);
  for (int i = 1; i <= 8; ++i)
    clips.push_back(i % 2 == 0 ? openh264_clip(i) : scene_clip(size, Codec::h264, 0, i));
  expect_unharmed(clips, [] {});
}

TEST_F(DecoderSharing, OneThreadKeepsAPictureOfEveryStreamInTheDecoder) {
  const std::vector<Clip> clips = mixed_clips();
  std::vector<std::unique_ptr<Decoder>> decoders;
  std::vector<Decoded> got(clips.size());
  std::vector<std::vector<FrameSlot>> slots(clips.size());
  const auto take = [&](std::size_t i) {
    return [&, i](const DecodedPicture& picture) {
      slots[i].push_back(got[i].start_taking(picture, device->ring(Memory::device)));
    };
  };
  decoders.reserve(clips.size());
  for (const Clip& clip : clips) decoders.push_back(neighbour(clip));
  for (std::size_t unit = 0; unit < clips.front().size(); ++unit) {
    for (std::size_t i = 0; i < clips.size(); ++i) decoders[i]->start(clips[i].at(unit), take(i));
    for (std::size_t i = 0; i < clips.size(); ++i) {
      EXPECT_TRUE(eventually([&] { return !decoders[i]->busy(); }));
      decoders[i]->finish(take(i));
    }
  }
  for (std::size_t i = 0; i < clips.size(); ++i) {
    decoders[i]->flush(take(i));
    decoders[i]->await_copies();
    got[i].download(slots[i]);
    EXPECT_EQ(got[i].pictures.size(), clips[i].size());
    EXPECT_EQ(got[i].differences_from(play(*open_software_decoder(*clips[i].front().format), clips[i])), 0U);
  }
}

TEST_F(DecoderSharing, ADamagedStreamAltersNoNeighbour) {
  expect_unharmed(mixed_clips(), [&] {
    std::mt19937 random(1);
    for (const Clip& whole : {scene_clip(size, Codec::h264, 2, 3), openh264_clip(5)}) {
      const auto decoder = neighbour(whole);
      for (int round = 0; round < 10; ++round) {
        Clip clip;
        for (AccessUnit unit : whole) {
          const unsigned fate = random() % 6;
          if (fate == 0) unit.bytes = unit.bytes.first(unit.bytes.size() / 2);
          if (fate != 1) clip.push_back(fate == 2 ? damaged(unit, random) : unit);
        }
        play(*decoder, clip);
      }
    }
  });
}

TEST_F(DecoderSharing, AStalledOrRemovedStreamAltersNoNeighbour) {
  expect_unharmed(mixed_clips(), [&] {
    const Clip clip = scene_clip(size, Codec::h264, 0, 4);
    const Decoded wanted = play(*open_software_decoder(*clip.front().format), clip);
    const auto stalled = neighbour(clip);
    Decoded resumed;
    const auto take = [&](const DecodedPicture& picture) {
      resumed.take(picture, device->ring(Memory::device));
    };
    for (const AccessUnit& unit : clip) {
      stalled->decode(unit, take);
      // Removed with a picture still in the engine.
      neighbour(clip)->decode(clip.front(), [](const DecodedPicture&) {});
    }
    EXPECT_EQ(resumed.differences_from(wanted), 0U);
  });
}

TEST_F(DecoderSharing, AResizedStreamMovesOutAndAltersNoNeighbour) {
  expect_unharmed(mixed_clips(), [&] {
    Clip clip = scene_clip(size, Codec::h264, 0, 5);
    const auto decoder = neighbour(clip);
    Decoded wanted = play(*open_software_decoder(*clip.front().format), clip);
    for (const Size next : {Size{1280, 720}, size}) {
      const Clip part = scene_clip(next, Codec::h264);
      clip.insert(clip.end(), part.begin(), part.end());
      const Decoded more = play(*open_software_decoder(*part.front().format), part);
      wanted.pictures.insert(wanted.pictures.end(), more.pictures.begin(), more.pictures.end());
    }
    EXPECT_EQ(play(*decoder, clip).differences_from(wanted), 0U);
  });
}

TEST_F(DecoderSharing, AStreamTakesTheRouteThatIsPriced) {
  for (const Codec codec : {Codec::h264, Codec::h265}) {
    const Clip clip = calibration_sample(codec, small_sample);
    const DecoderUse use = device->decoders().use();
    const DecodeRoute priced =
        choose_route(device->info().decoder_caps, stream_info(clip.front()), DecoderChoice::automatic,
                     {.decoders = static_cast<double>(use.decoders), .watermark = use.watermark});
    RoutedDecoder decoder(*device, DecoderChoice::automatic);
    decoder.decode(clip.front(), [](const DecodedPicture&, FrameRing&) {});
    EXPECT_EQ(decoder.route(), priced);
    EXPECT_EQ(priced, codec == Codec::h264 ? DecodeRoute::shared : DecodeRoute::hardware);
  }
}

TEST_F(DecoderSharing, TheMeterShowsDecodingOnAnotherDevice) {
  const auto other = open_gpu({.ring_bytes = 1 << 20});
  if (!other->decoders().load()) GTEST_SKIP() << "NVML does not meter this GPU's decoders";
  ASSERT_TRUE(eventually([&] { return other->decoders().load() == 0; }));
  const Clip clip = calibration_sample(Codec::h264, large_sample);
  EXPECT_TRUE(eventually([&] {
    for (const AccessUnit& unit : clip) first->decode(unit, [](const DecodedPicture&) {});
    return other->decoders().load() > 0;
  }));
}

TEST_F(DecoderSharing, StaysOffWhenTheCheckFails) {
  const auto other = open_gpu({.ring_bytes = 1 << 20});
  EXPECT_THROW(other->decoders().share_from(1, {}), Error);
  EXPECT_EQ(other->decoders().use().watermark, 0);
}

}  // namespace
}  // namespace ocelli::testing
