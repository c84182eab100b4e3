// JPEG, and the encodings that are left to GStreamer.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include "tests/pipeline/capture/rtp_sender.h"
#include "tests/pipeline/media/sample_video.h"
#include "tests/pipeline/media/write_mp4.h"
#include "tests/support/temp_dir.h"

namespace ocelli::testing {
namespace {

using ::testing::HasSubstr;

constexpr int frames = 6;

struct RtpJpegTest : ::testing::Test {
  // The content of the first segment with this marker.
  static Data segment(const Data& image, char marker, std::size_t from = 0) {
    const std::size_t at = image.find(Data{'\xFF', marker}, from) + 2;
    return image.substr(
        at + 2, (static_cast<std::uint8_t>(image[at]) << 8 | static_cast<std::uint8_t>(image[at + 1])) - 2);
  }
  static Data tables_of(const Data& image) {
    return segment(image, '\xDB').substr(1) + segment(image, '\xDB', image.find("\xFF\xDB") + 2).substr(1);
  }

  Drafts packets() const {
    Drafts drafts = drafts_of(clip, [&](const AccessUnit& unit) {
      const Data image = data_of(unit);
      const std::size_t scan_at = image.find("\xFF\xDA") + 4 + segment(image, '\xDA').size();
      const Data scan = whole_images ? image : image.substr(scan_at, image.size() - 2 - scan_at);
      const Data tables = tables_for(unit, tables_of(image));
      const Size size = unit.format->size;
      std::vector<Data> payloads;
      for (std::size_t at = 0; at < scan.size(); at += 500) {
        payloads.push_back(big_endian(at, 4) + big_endian(restart_interval ? 65 : 1, 1) + big_endian(q, 1) +
                           big_endian(size.width / 8, 1) + big_endian(size.height / 8, 1) +
                           (restart_interval ? big_endian(*restart_interval << 16 | 0xFFFF, 4) : "") +
                           (at == 0 && q >= 128 ? big_endian(tables.size(), 4) + tables : "") +
                           scan.substr(at, 500));
      }
      return payloads;
    });
    for (DraftPacket& draft : drafts) draft.type = 26;
    return drafts;
  }

  // All but these pictures are exactly those of the clip's own files.
  void expect_pictures(const Drafts& drafts, const std::vector<int>& missing = {}) {
    TrackRecorder& played = recorder.emplace(track);
    played.send(drafts);
    auto sent = clip;
    for (const int number : missing) sent.erase(sent.begin() + number);
    ASSERT_EQ(played.usable.size(), sent.size());
    const auto expected = decode_units(sent);
    const auto pictures = decode_units(played.usable);
    ASSERT_EQ(pictures.size(), expected.size());
    for (std::size_t i = 0; i < pictures.size(); ++i) {
      ASSERT_EQ(pictures[i].image.layout().size, expected[i].image.layout().size);
      EXPECT_EQ(distance(pictures[i].image.view(), expected[i].image.view()), 0) << i;
      EXPECT_EQ(pictures[i].time - pictures[0].time, expected[i].time - expected[0].time) << i;
    }
  }

  SyntheticScene scene = busy_scene();
  std::vector<AccessUnit> clip = encode_scene(scene, frames, encoding_of(scene, Codec::mjpeg));
  TrackDescription track{{{.payload_type = 26}}};  // with no a=rtpmap
  int q = 255;
  bool whole_images = false;
  std::optional<int> restart_interval;
  std::function<Data(const AccessUnit&, Data)> tables_for = [](const AccessUnit&, Data tables) {
    return tables;
  };
  std::optional<TrackRecorder> recorder;
};

TEST_F(RtpJpegTest, TheStaticPayloadTypeNeedsNoName) {
  track.attributes["framerate"] = "12.5";
  expect_pictures(packets());
  EXPECT_EQ(recorder->usable.at(0).format->codec, Codec::mjpeg);
  EXPECT_EQ(recorder->usable.at(0).format->declared_fps, 12.5);
  EXPECT_THAT(recorder->delays, ::testing::ElementsAre(1, 0, 0, 0, 0, 0));
}

TEST_F(RtpJpegTest, WhatIsReceivedMakesAClip) {
  expect_pictures(packets());
  const TempDir dir;
  write_mp4(recorder->usable, dir / "clip.mov");
  expect_scene(decode_units(read_units(dir / "clip.mov")), scene, frames);
}

TEST_F(RtpJpegTest, AQualityInPlaceOfTables) {
  q = 85;  // jpegenc's
  expect_pictures(packets());
}

TEST_F(RtpJpegTest, TablesThatAreSentOnlyOnce) {
  q = 130;
  tables_for = [&](const AccessUnit& unit, const Data& tables) { return &unit == clip.data() ? tables : ""; };
  expect_pictures(packets());
}

TEST_F(RtpJpegTest, OneTableForAllComponents) {
  for (AccessUnit& unit : clip) {
    const auto image = std::make_shared<Data>(data_of(unit));
    const Data tables = tables_of(*image);
    image->replace(image->find(tables.substr(64)), 64, tables.substr(0, 64));
    unit.bytes = {reinterpret_cast<const std::uint8_t*>(image->data()), image->size()};
    unit.owner = image;
  }
  tables_for = [](const AccessUnit&, const Data& tables) { return tables.substr(0, 64); };
  expect_pictures(packets());
}

TEST_F(RtpJpegTest, ARestartInterval) {
  restart_interval = 80;  // the whole picture's blocks, so that the scan needs no restart marker
  expect_pictures(packets());
  EXPECT_EQ(segment(data_of(recorder->usable.at(0)), '\xDD'), big_endian(80, 2));
}

TEST_F(RtpJpegTest, ImagesThatKeepTheirOwnHeaders) {
  whole_images = true;
  expect_pictures(packets());
}

TEST_F(RtpJpegTest, MarkersOnEveryPacketOrOnNone) {
  for (const bool marker : {true, false}) {
    Drafts drafts = packets();
    for (DraftPacket& draft : drafts) draft.marker = marker;
    expect_pictures(drafts, {frames - 1});
  }
}

TEST_F(RtpJpegTest, ASidePast2040Pixels) {
  for (const int width : {2048, 2304}) {
    clip = encode_scene(scene, 2, {.profile = {{width, 16}, 25, Codec::mjpeg}});
    track.attributes["x-dimensions"] = fmt::format("{}, 16", width);
    expect_pictures(packets());
  }
  track.attributes.clear();
  Drafts drafts = packets();
  for (DraftPacket& draft : drafts) {
    if (!draft.payload.starts_with(Data(4, 0))) continue;
    draft.flags = 0x10;
    draft.payload.insert(0, big_endian(0xFFD80005FFC00011, 8) + segment(data_of(clip[0]), '\xC0') + '\xFF');
  }
  expect_pictures(drafts);
}

TEST_F(RtpJpegTest, ALostPacketCostsItsOwnPictureOnly) {
  Drafts drafts = packets();
  for (DraftPacket& draft : drafts) {
    if (draft.picture != 3) continue;
    draft.lost = true;
    expect_pictures(drafts, {3});
    EXPECT_EQ(recorder->gaps, 1);
    draft.lost = false;
  }
}

TEST_F(RtpJpegTest, GapsWithNothingLost) {
  Drafts drafts = packets();
  for (DraftPacket& draft : drafts) draft.step = draft.picture < 2 ? 1 : 2;
  expect_pictures(drafts);
}

TEST_F(RtpJpegTest, H264IsDeclared) {
  track = {{{96, "H264"}}};
  expect_pictures(packets());
}

struct RtpEncodingsTest : ::testing::Test {
  // Expects the scene, but for its last few pictures, which wait in parsers.
  void expect_playing(const RtpFormat& format, const Drafts& drafts, Codec codec) const {
    TrackRecorder recorder({{format}});
    recorder.send(drafts);
    EXPECT_EQ(recorder.failure.value_or(Failure{}).reason, "");
    ASSERT_GE(std::ssize(recorder.usable), length - 3);
    EXPECT_EQ(recorder.usable[0].format->codec, codec);
    expect_scene(decode_units(recorder.usable), scene, static_cast<int>(recorder.usable.size()));
  }

  // What these elements make of the scene, where the last is an RTP payloader.
  Drafts payloaded(const std::string& elements, int type) const {
    write_scene(dir / "in.avi", scene, length, encoding_of(scene, Codec::mjpeg));
    run_pipeline(
        fmt::format("filesrc location={} ! avidemux ! jpegdec ! {} timestamp-offset=0 ! rtpstreampay ! "
                    "filesink location={}",
                    (dir / "in.avi").string(), elements, (dir / "rtp").string()));
    const Data stream = content_of(dir / "rtp");
    const auto number = [&](std::size_t at, std::size_t size) {
      return rtp::number_in({reinterpret_cast<const std::uint8_t*>(&stream[at]), size});
    };
    Drafts drafts;
    for (std::size_t at = 0; at < stream.size(); at += 2 + number(at, 2)) {
      drafts.push_back({.payload = stream.substr(at + 14, number(at, 2) - 12),
                        .marker = number(at + 3, 1) >= 0x80,
                        .type = type,
                        .more_ticks = number(at + 6, 4)});
    }
    return drafts;
  }

  static constexpr int length = 12;
  SyntheticScene scene = busy_scene({176, 144});
  TempDir dir;
};

TEST_F(RtpEncodingsTest, ATransportStream) {
  for (const Codec codec : {Codec::h264, Codec::h265}) {
    write_scene(dir / "a.ts", scene, length, encoding_of(scene, codec));
    const Data stream = content_of(dir / "a.ts");
    Drafts drafts;
    for (std::size_t at = 0; at < stream.size(); at += 1316) {
      drafts.push_back({.payload = stream.substr(at, 1316), .type = 33});
    }
    for (const RtpFormat& format : {RtpFormat{33, "MP2T", 90000}, {33}, {33, "H264"}}) {
      expect_playing(format, drafts, codec);
    }
  }
}

TEST_F(RtpEncodingsTest, NoPictureOfATransportStreamComesOutWrongAfterALoss) {
  for (const Codec codec : {Codec::h264, Codec::h265}) {
    EncoderOptions options = encoding_of(scene, codec);
    options.b_frames = 2;
    write_scene(dir / "a.ts", scene, 20, options);
    const Data stream = content_of(dir / "a.ts");
    const auto expected = decode_units(read_units(dir / "a.ts"));
    int gaps = 0;
    for (std::size_t percent = 50; percent < 90; percent += 5) {
      Drafts drafts;
      for (std::size_t at = 0; at < stream.size(); at += 376)
        drafts.push_back({.payload = stream.substr(at, 376), .type = 33});
      drafts[drafts.size() * percent / 100].lost = true;
      TrackRecorder recorder(TrackDescription{.formats = {RtpFormat{33}}});
      recorder.send(drafts);
      gaps += recorder.gaps;
      for (const TimedImage& picture : decode_units(recorder.usable)) {
        EXPECT_TRUE(std::ranges::any_of(
            expected,
            [&](const TimedImage& each) { return same_pixels(each.image.view(), picture.image.view()); }))
            << to_string(codec) << ' ' << percent;
      }
    }
    EXPECT_GT(gaps, 0);
  }
}

TEST_F(RtpEncodingsTest, Mpeg4) {
  expect_playing({96, "MP4V-ES"}, payloaded("avenc_mpeg4 bitrate=900000 ! rtpmp4vpay config-interval=-1", 96),
                 Codec::other);
}

TEST_F(RtpEncodingsTest, H263) {
  expect_playing({96, "H263-1998"}, payloaded("avenc_h263p bitrate=900000 ! rtph263ppay", 96), Codec::other);
}

TEST_F(RtpEncodingsTest, Vp8AndVp9) {
  expect_playing({96, "VP8"}, payloaded("vp8enc deadline=1 target-bitrate=900000 ! rtpvp8pay", 96),
                 Codec::other);
  expect_playing({96, "VP9"}, payloaded("vp9enc deadline=1 target-bitrate=900000 ! rtpvp9pay", 96),
                 Codec::other);
}

TEST_F(RtpEncodingsTest, ACodecThatCannotBePlayedIsNamed) {
  const std::vector<TrackDescription> tracks{{{{96, "AV1\x1B"}}}, {{{31}}}};
  EXPECT_FALSE(RtpTrack::takes(tracks[0]) || RtpTrack::takes(tracks[1]));
  EXPECT_THAT(RtpTrack::refusal(tracks).reason, HasSubstr("its codec is AV1 or payload type 31"));
}

TEST_F(RtpEncodingsTest, ADynamicTypeWithoutANameIsKnownByItsParameters) {
  EXPECT_TRUE(RtpTrack::takes({{{.payload_type = 96, .parameters = "packetization-mode=1"}}}));
  EXPECT_FALSE(RtpTrack::takes({{{.payload_type = 96, .parameters = "streamtype=5"}}}));
}

}  // namespace
}  // namespace ocelli::testing
