#include <gmock/gmock.h>

#include <future>

#include "pipeline/calibration/samples.h"
#include "pipeline/decode/routed_decoder.h"
#include "pipeline/decode/software_decoder.h"
#include "tests/cuda/decoded.h"
#include "tests/cuda/gpu_test.h"
#include "tests/support/eventually.h"
#include "vision/error.h"

namespace ocelli::testing {
namespace {

using Clip = std::vector<AccessUnit>;

constexpr Size size{640, 360};

// From Cisco's encoder, which shares nothing with x264.
Clip openh264_clip(int speed) {
  return pattern_clip(size, "openh264enc gop-size=10 bitrate=2000000 enable-frame-skip=false", speed);
}

struct DecoderSharing : GpuTest {
  std::unique_ptr<Decoder> started(const Clip& clip) {
    auto decoder = device->decoders().open(*clip.front().format, true);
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
    ASSERT_EQ(device->decoders().use().decoders, 1);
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
    EXPECT_EQ(device->decoders().use().decoders, 1);
    return decoder;
  }

  static std::vector<Clip> mixed_clips() {
    return {scene_clip(size, Codec::h264), openh264_clip(3),
            pattern_clip(size, "x264enc bframes=0 ref=3 key-int-max=10 option-string=slices=3")};
  }

  static std::vector<Clip> mixed_h265_clips() {
    return {
        calibration_sample(Codec::h265, small_sample), scene_clip(size, Codec::h265, 2, 2),
        pattern_clip(size, "x265enc option-string=bframes=0:ref=1:keyint=7:open-gop=0:scaling-list=default")};
  }

  // Plays `whole` ten times over with pictures cut short, garbled and lost, starting beside the others.
  void play_damaged(const Clip& whole, std::mt19937& random) {
    for (int round = 0; round < 10; ++round) {
      Clip clip;
      for (AccessUnit unit : whole) {
        const unsigned fate = random() % 6;
        if (fate == 0) unit.bytes = unit.bytes.first(unit.bytes.size() / 2);
        if (fate != 1) clip.push_back(fate == 2 ? damaged(unit, random) : unit);
      }
      play(*neighbour(whole), clip);
    }
  }
};

TEST_F(DecoderSharing, AStreamWithoutAReorderHintTakesTwoSurfaces) {
  std::vector<std::unique_ptr<Decoder>> decoders;
  const Clip clip = scene_clip(size, Codec::h264);
  while (decoders.size() < 8) decoders.push_back(neighbour(clip));
  decoders.push_back(started(clip));
  EXPECT_EQ(device->decoders().use().decoders, 2);
  decoders.clear();
  EXPECT_EQ(device->decoders().use().decoders, 0);
}

TEST_F(DecoderSharing, AFullH265DecoderGivesEveryStreamItsOwnPictures) {
  std::vector<Clip> clips;
  clips.reserve(5);
  for (int i = 1; i <= 5; ++i) clips.push_back(scene_clip(size, Codec::h265, 0, i));
  expect_unharmed(clips, [] {});
}

TEST_F(DecoderSharing, ADamagedOrRemovedH265StreamAltersNoNeighbour) {
  expect_unharmed(mixed_h265_clips(), [&] {
    std::mt19937 random(1);
    play_damaged(scene_clip(size, Codec::h265, 0, 3), random);
  });
}

// With temporal prediction of motion, a shared decoder would give wrong pictures and no error.
TEST_F(DecoderSharing, H264MovesOutAtItsFirstBFrame) {
  expect_unharmed({scene_clip(size, Codec::h264)}, [&] {
    const Clip clip =
        pattern_clip(size, "x264enc bframes=3 b-adapt=false ref=3 option-string=direct=temporal");
    const auto decoder = neighbour(clip);
    const auto ignore = [](const DecodedPicture&) {};
    decoder->decode(clip.at(0), ignore);
    decoder->decode(clip.at(1), ignore);
    EXPECT_THROW(decoder->decode(clip.at(2), ignore), Error);
    const Decoded wanted = play(*open_software_decoder(*clip.front().format), clip);
    EXPECT_EQ(play(*decoder, clip).differences_from(wanted), 0U);
    EXPECT_FALSE(decoder->shared());
  });
}

TEST_F(DecoderSharing, AStreamThatStartsWithoutItsReferencesSeesNoNeighbours) {
  const Clip clip = pattern_clip(size, "x264enc bframes=0 ref=1 intra-refresh=true key-int-max=8");
  const Clip later(std::ranges::find_if(clip.begin() + 1, clip.end(), &AccessUnit::keyframe), clip.end());
  ASSERT_FALSE(later.empty());
  EXPECT_TRUE(started(clip)->shared());
  EXPECT_FALSE(started(later)->shared());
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
    for (const Clip& whole : {scene_clip(size, Codec::h264, 0, 3), openh264_clip(5)})
      play_damaged(whole, random);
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

TEST_F(DecoderSharing, AStreamTakesTheRouteThatIsPlanned) {
  for (const Codec codec : {Codec::h264, Codec::h265}) {
    for (const bool shared : {false, true}) {
      RoutedDecoder decoder(*device, DecoderChoice::automatic);
      decoder.replace({.shared = shared}, Reordering::as_allowed);
      decoder.decode(calibration_sample(codec, small_sample).front(),
                     [](const DecodedPicture&, FrameRing&) {});
      EXPECT_EQ(decoder.route(), shared ? DecodeRoute::shared : DecodeRoute::hardware);
    }
  }
}

TEST_F(DecoderSharing, TheMeterShowsDecodingOnAnotherDevice) {
  const auto other = open_gpu({.ring_bytes = 1 << 20});
  if (!other->decoders().load()) GTEST_SKIP() << "NVML does not meter this GPU's decoders";
  ASSERT_TRUE(eventually([&] { return other->decoders().load() == 0; }));
  const Clip clip = calibration_sample(Codec::h264, large_sample);
  const auto first = started(clip);
  EXPECT_TRUE(eventually([&] {
    for (const AccessUnit& unit : clip) first->decode(unit, [](const DecodedPicture&) {});
    return other->decoders().load() > 0;
  }));
}

TEST_F(DecoderSharing, TheCheckPassesOnlyWhatSharesExactly) {
  const auto check = [&](Codec codec, SampleVariant kind) {
    const std::vector<Clip> clips{calibration_sample(codec, small_sample),
                                  calibration_sample(codec, small_sample, kind)};
    device->decoders().check_sharing(clips);
  };
  EXPECT_NO_THROW(check(Codec::h264, SampleVariant::rich));
  EXPECT_NO_THROW(check(Codec::h265, SampleVariant::rich));
  EXPECT_NO_THROW(check(Codec::h265, SampleVariant::reordered));
  EXPECT_THROW(check(Codec::h264, SampleVariant::reordered), Error);
  EXPECT_THROW(device->decoders().check_sharing({}), Error);
  EXPECT_EQ(device->decoders().use().decoders, 0);
}

}  // namespace
}  // namespace ocelli::testing
