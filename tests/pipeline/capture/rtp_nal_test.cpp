// What cameras do to H.264 and H.265 in RTP. Each must give the very access units that were sent.
#include <glib.h>
#include <gmock/gmock.h>

#include <numeric>
#include <random>
#include <thread>

#include "pipeline/media/codec_traits.h"
#include "tests/pipeline/capture/rtp_sender.h"
#include "tests/pipeline/media/sample_video.h"
#include "tests/pipeline/media/write_mp4.h"
#include "tests/support/temp_dir.h"
#include "tests/synthetic/odd_streams.h"

namespace ocelli::testing {
namespace {

using ::testing::Each;
using ::testing::HasSubstr;
using enum RtpTrack::Delivery;
using Clip = std::vector<AccessUnit>;
using Units = std::vector<Data>;

constexpr int frames = 30;
constexpr int interval = odd_keyframe_interval;
const Data start_code("\0\0\0\1", 4);

const SyntheticScene& scene() {
  static const SyntheticScene scene({.size = {128, 192}, .empty_for = {}, .noise = 6});
  return scene;
}

const Clip& clip_of(Codec codec, std::optional<Oddity> oddity = std::nullopt) {
  static std::map<std::pair<Codec, std::optional<Oddity>>, Clip> clips;
  Clip& clip = clips[{codec, oddity}];
  if (!clip.empty()) return clip;
  EncoderOptions options = encoding_of(scene(), codec);
  options.keyframe_interval = interval;
  return clip = oddity ? encode_odd_stream(scene(), frames, codec, *oddity)
                       : encode_scene(scene(), frames, options);
}

// The numbers from 0 to 29, less those from `first` up to `end`.
std::vector<int> all_but(int first = 0, int end = 0) {
  std::vector<int> numbers(frames);
  std::iota(numbers.begin(), numbers.end(), 0);
  numbers.erase(numbers.begin() + first, numbers.begin() + end);
  return numbers;
}

class RtpNalTest : public ::testing::TestWithParam<Codec> {
 protected:
  nal::Kind kind_of(const Data& unit) const {
    return traits_of(codec)->nal_syntax->kind(
        {reinterpret_cast<const std::uint8_t*>(unit.data()), unit.size()});
  }
  bool is_set(const Data& unit) const {
    return kind_of(unit) >= nal::Kind::vps && kind_of(unit) <= nal::Kind::pps;
  }
  bool is_fragment(const DraftPacket& draft) const {
    return h265 ? draft.payload[0] >> 1 == 49 : (draft.payload[0] & 0x1F) == 28;
  }
  char& fragment_flags(DraftPacket& draft) const { return draft.payload[h265 ? 2 : 1]; }
  bool ends_unit(DraftPacket& draft) const {
    return !is_fragment(draft) || (fragment_flags(draft) & 0x40) != 0;
  }
  Data unit_of_type(int h264_type, int h265_type, const Data& rest) const {
    return (h265 ? big_endian(h265_type << 9 | 1, 2) : big_endian(h264_type, 1)) + rest;
  }
  Data sei() const { return unit_of_type(6, 39, "\5\20a camera's words\x80"); }

  // `rewrite` may change each picture's NAL units before they are cut up.
  Drafts packets(const std::function<void(Units&)>& rewrite = {}) const {
    return drafts_of(*clip, [&](const AccessUnit& picture) {
      Units units = nal_units_of(picture);
      if (rewrite) rewrite(units);
      Units payloads;
      for (const Data& unit : units)
        std::ranges::copy(fragments_of(unit, codec), std::back_inserter(payloads));
      return payloads;
    });
  }

  Drafts changed(const std::function<void(DraftPacket&)>& change) const {
    Drafts drafts = packets();
    std::ranges::for_each(drafts, change);
    return drafts;
  }

  // Puts a packet after each for which `other` makes one.
  Drafts mixed(const std::function<std::optional<DraftPacket>(DraftPacket&)>& other) const {
    Drafts drafts;
    for (DraftPacket& draft : packets()) {
      const std::optional<DraftPacket> next = other(draft);
      drafts.push_back(draft);
      if (next) drafts.push_back(*next);
    }
    return drafts;
  }

  static DraftPacket& first_of(Drafts& drafts, int picture) {
    return *std::ranges::find(drafts, picture, &DraftPacket::picture);
  }

  void describe_sets(const AccessUnit& keyframe) {
    std::string& text = track.formats[0].parameters = "packetization-mode=1; SPROP-parameter-sets=";
    for (const Data& unit : nal_units_of(keyframe)) {
      if (!is_set(unit)) continue;
      char* coded = g_base64_encode(reinterpret_cast<const guchar*>(unit.data()), unit.size());
      const std::array names{"; sprop-vps=", "; sprop-sps=", "; sprop-pps="};
      text += std::string(h265 ? names.at((unit[0] >> 1) - 32) : "") + coded + (h265 ? "" : ",");
      g_free(coded);
    }
  }

  TrackRecorder& play(const Drafts& drafts) {
    recorder.emplace(track, delivery).send(drafts);
    recorder->track().quiet();
    return *recorder;
  }

  // The numbers of the clip's pictures that came out whole, and -1 for anything else.
  std::vector<int> pictures_from(const Drafts& drafts) {
    const auto needed = [&](const AccessUnit& unit) {
      Units units = nal_units_of(unit);
      std::erase_if(units, [&](const Data& each) { return kind_of(each) == nal::Kind::sei; });
      return units;
    };
    std::vector<int> numbers;
    for (const AccessUnit& unit : play(drafts).usable) {
      const auto same = std::ranges::find(*clip, needed(unit), needed);
      numbers.push_back(same == clip->end() ? -1 : static_cast<int>(same - clip->begin()));
    }
    return numbers;
  }

  // Where markers do not serve, the last picture waits for one that never comes.
  void expect_all(const Drafts& drafts, bool by_markers = true) {
    EXPECT_EQ(pictures_from(drafts), by_markers ? all_but() : all_but(frames - 1, frames));
    EXPECT_EQ(recorder->gaps, 0);
    EXPECT_FALSE(recorder->failure);
  }

  void expect_times() const {
    for (std::size_t i = 0; i < recorder->usable.size(); ++i) {
      EXPECT_EQ(recorder->usable[i].time - recorder->usable[0].time, (*clip)[i].time - (*clip)[0].time) << i;
    }
  }

  void expect_no_delay() const {
    EXPECT_THAT(std::vector(recorder->delays.begin() + 2, recorder->delays.end()), Each(0));
  }

  const Codec codec = GetParam();
  const bool h265 = codec == Codec::h265;
  const Codec other_codec = h265 ? Codec::h264 : Codec::h265;
  const Clip* clip = &clip_of(codec);
  TrackDescription track{{{96, h265 ? "H265" : "H264", 90000}}};
  RtpTrack::Delivery delivery = reliable;
  std::optional<TrackRecorder> recorder;
};

INSTANTIATE_TEST_SUITE_P(Codecs, RtpNalTest, ::testing::Values(Codec::h264, Codec::h265),
                         [](const auto& test) { return std::string(to_string(test.param)); });

using RtpH264Test = RtpNalTest;
INSTANTIATE_TEST_SUITE_P(Codec, RtpH264Test, ::testing::Values(Codec::h264));
using RtpH265Test = RtpNalTest;
INSTANTIATE_TEST_SUITE_P(Codec, RtpH265Test, ::testing::Values(Codec::h265));

// Markers

TEST_P(RtpNalTest, AnHonestCameraWaitsOnlyForItsFirstTwoPictures) {
  for (const Clip* each : {clip, &clip_of(codec, Oddity::slices)}) {
    clip = each;
    expect_all(packets());
    expect_times();
    expect_no_delay();
    const auto pictures = decode_units(recorder->usable);
    ASSERT_EQ(std::ssize(pictures), frames);
    EXPECT_LT(distance(pictures.back().image.view(), scene().frame(frames - 1).view()), 6);
  }
}

TEST_P(RtpNalTest, AFirstPictureThatNothingFollowsComesOutWhenItIsQuiet) {
  Drafts drafts = packets();
  std::erase_if(drafts, [](const DraftPacket& draft) { return draft.picture > 0; });
  recorder.emplace(track).send(drafts);
  EXPECT_TRUE(recorder->track().holding());
  recorder->track().quiet();
  EXPECT_EQ(recorder->usable.size(), 1U);
  EXPECT_FALSE(recorder->track().holding());
}

TEST_P(RtpNalTest, MarkersOnParameterSetsAndSeiThatHaveTheTimeOfThePictureBefore) {
  Drafts drafts = packets([&](Units& units) { units.insert(units.end() - 1, sei()); });
  for (DraftPacket& draft : drafts) {
    if (is_fragment(draft) || kind_of(draft.payload) == nal::Kind::slice) continue;
    draft.marker = true;
    draft.more_ticks = -3600;
  }
  expect_all(drafts);
  expect_times();
  expect_no_delay();
}

TEST_P(RtpNalTest, AMarkerOnEverySlice) {
  clip = &clip_of(codec, Oddity::slices);
  expect_all(changed([&](DraftPacket& draft) { draft.marker = ends_unit(draft); }), false);
}

TEST_P(RtpNalTest, AMarkerOnEveryPacket) {
  expect_all(changed([](DraftPacket& draft) { draft.marker = true; }));
}

TEST_P(RtpNalTest, NoMarkerAtAll) {
  expect_all(changed([](DraftPacket& draft) { draft.marker = false; }), false);
  EXPECT_THAT(recorder->delays, Each(1));  // as a unit's arrival is that of its own last packet
}

TEST_P(RtpNalTest, AStrayMarkerInAStreamWhoseMarkersWereTrue) {
  clip = &clip_of(codec, Oddity::slices);
  expect_all(changed([&](DraftPacket& draft) { draft.marker |= draft.picture == 7 && ends_unit(draft); }),
             false);
}

TEST_P(RtpNalTest, SeiBetweenSlices) {
  clip = &clip_of(codec, Oddity::slices);
  expect_all(packets([&](Units& units) { units.insert(units.end() - 1, sei()); }));
}

TEST_P(RtpNalTest, TheMarkerOnAnEmptyPacketOfItsOwn) {
  expect_all(mixed([](DraftPacket& draft) {
    const DraftPacket empty{.picture = draft.picture, .marker = true};
    return std::exchange(draft.marker, false) ? std::optional(empty) : std::nullopt;
  }));
  expect_no_delay();
}

// Payloads

TEST_P(RtpNalTest, SeveralUnitsWithStartCodesInOne) {
  for (const Data& lead : {Data(), start_code}) {
    expect_all(packets([&](Units& units) {
      Data joined = lead + units[0];
      for (const Data& unit : std::span(units).subspan(1)) joined += start_code + unit;
      units = {joined};
    }));
  }
}

TEST_P(RtpNalTest, AStartCodeBeforeEachPayload) {
  expect_all(drafts_of(*clip, [](const AccessUnit& picture) {
    Units units = nal_units_of(picture);
    for (Data& unit : units) unit.insert(0, start_code);
    return units;
  }));
}

TEST_P(RtpNalTest, AggregatesWithEmptyEntriesAndPadding) {
  expect_all(drafts_of(*clip, [&](const AccessUnit& picture) {
    Data all = unit_of_type(24, 48, Data(2, 0));
    for (const Data& unit : nal_units_of(picture)) all += big_endian(unit.size(), 2) + unit;
    return Units{all + Data(3, 0)};
  }));
}

TEST_P(RtpNalTest, AFragmentThatIsBothFirstAndLast) {
  expect_all(drafts_of(*clip, [&](const AccessUnit& picture) {
    Units units = nal_units_of(picture);
    for (Data& unit : units) unit = fragments_of(unit, codec, unit.size() - 1).at(0);
    return units;
  }));
}

TEST_P(RtpNalTest, NoFragmentIsFlaggedAsTheLast) {
  const auto numbers = pictures_from(changed([&](DraftPacket& draft) {
    if (is_fragment(draft)) fragment_flags(draft) &= ~0x40;
  }));
  EXPECT_THAT(numbers, ::testing::IsSupersetOf(all_but(frames - 2, frames)));
  EXPECT_EQ(recorder->gaps, 0);
}

TEST_P(RtpNalTest, EveryFragmentIsFlaggedAsTheLast) {
  const auto flag = [&](DraftPacket& draft) {
    if (is_fragment(draft)) fragment_flags(draft) |= 0x40;
  };
  // The first fragmented unit is the price of learning it, and x264's is only an SEI.
  EXPECT_EQ(pictures_from(changed(flag)), all_but(0, h265 ? interval : 0));
}

TEST_P(RtpNalTest, TrailingZerosFillerDelimitersAndUnknownUnits) {
  expect_all(packets([&](Units& units) {
    for (Data& unit : units) unit += Data(3, 0);
    units.insert(units.begin(), {unit_of_type(9, 35, "\x10"), unit_of_type(14, 45, "layers")});
    units.insert(units.end(), {unit_of_type(12, 38, Data(300, '\xFF')), unit_of_type(31, 62, "vendor")});
  }));
  expect_no_delay();
}

TEST_P(RtpNalTest, EmptyAndUnknownPacketsBetweenFragments) {
  for (const Data& payload : {Data(), Data(1, 0), unit_of_type(30, 60, "vendor")}) {
    expect_all(mixed([&](DraftPacket& draft) { return DraftPacket{payload, draft.picture}; }));
  }
}

TEST_P(RtpNalTest, PaddingExtensionsAndContributors) {
  expect_all(changed([](DraftPacket& draft) {
    draft.flags = 0x32;
    draft.payload = "12345678" + big_endian(0xABAC0002, 4) + "replayed" + draft.payload + "pad\4";
  }));
}

TEST_P(RtpH265Test, DecodingOrderNumbers) {
  track.formats[0].parameters = "sprop-max-don-diff=2";
  expect_all(changed([&](DraftPacket& draft) {
    if (!is_fragment(draft)) draft.payload.insert(2, "DN");
    if (is_fragment(draft) && (fragment_flags(draft) & 0x80) != 0) draft.payload.insert(3, "DN");
  }));
  expect_all(drafts_of(*clip, [&](const AccessUnit& picture) {
    Data all = unit_of_type(0, 48, "D");
    for (const Data& unit : nal_units_of(picture)) all += 'N' + big_endian(unit.size(), 2) + unit;
    return Units{all};
  }));
}

TEST_P(RtpNalTest, APictureWithoutAnEndIsRefused) {
  Drafts drafts = packets();
  const auto middle = std::ranges::find_if(drafts, [&](DraftPacket& draft) { return !ends_unit(draft); }) + 1;
  middle->payload += Data(60'000, 'x');
  drafts.erase(middle + 1, drafts.end());
  drafts.resize(300, drafts.back());
  EXPECT_THAT(play(drafts).failure.value().reason, HasSubstr("16 MiB"));
}

TEST_P(RtpNalTest, WhatIsReceivedMakesAClip) {
  const TempDir dir;
  write_mp4(play(packets()).usable, dir / "clip.mp4");
  EXPECT_EQ(std::ssize(decode_units(read_units(dir / "clip.mp4"))), frames);
}

TEST_P(RtpNalTest, IntraRefreshWithNoSignOfItStarts) {
  const Clip refreshed = encode_odd_stream(scene(), 100, codec, Oddity::intra_refresh);
  describe_sets((clip = &refreshed)->front());
  Drafts drafts = packets([&](Units& units) {
    std::erase_if(units, [&](const Data& unit) { return kind_of(unit) != nal::Kind::slice; });
  });
  std::erase_if(drafts, [](const DraftPacket& draft) { return draft.picture < 3; });
  // Another thread decodes it, and its finding is taken at a later picture.
  const auto deadline = Instant::clock::now() + std::chrono::seconds(30);
  for (play(drafts); recorder->usable.empty() && Instant::clock::now() < deadline; recorder->send(drafts))
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
  EXPECT_GE(recorder->usable.at(0).recovery_frames, 2 * interval);
}

// Parameter sets

TEST_P(RtpNalTest, ParameterSetsOnlyInTheDescription) {
  describe_sets(clip->front());
  expect_all(
      packets([&](Units& units) { std::erase_if(units, [&](const Data& unit) { return is_set(unit); }); }));
}

TEST_P(RtpNalTest, ParameterSetsOnlyOnceAndInReverse) {
  bool first = true;
  expect_all(packets([&](Units& units) {
    const auto end = std::ranges::find_if_not(units, [&](const Data& unit) { return is_set(unit); });
    std::reverse(units.begin(), end);
    if (!std::exchange(first, false)) units.erase(units.begin(), end);
  }));
}

TEST_P(RtpNalTest, WrongParameterSetsInTheDescription) {
  describe_sets(encode_scene(scene(), 1, {.profile = {{96, 64}, 25, codec}})[0]);
  expect_all(packets());
  EXPECT_EQ(recorder->usable.at(0).format->size, scene().options().size);
}

TEST_P(RtpNalTest, AnSpsThatIsCutShortInItsVuiIsMended) {
  const auto cut = [&](Units& units) {
    for (Data& unit : units) {
      if (kind_of(unit) == nal::Kind::sps) unit.resize(unit.size() - 3);
    }
  };
  const TempDir dir;
  write_mp4(play(packets(cut)).usable, dir / "clip.mp4");
  const auto pictures = decode_units(read_units(dir / "clip.mp4"));
  ASSERT_EQ(std::ssize(pictures), frames);
  EXPECT_EQ(distance(pictures.back().image.view(), decode_units(*clip).back().image.view()), 0);
}

// Numbers and times

TEST_P(RtpNalTest, PicturesThatShareATimestampAreTimedByTheirArrival) {
  for (const int sharing : {2, frames}) {
    expect_all(changed([&](DraftPacket& draft) { draft.more_ticks = draft.picture % sharing * -3600; }));
    expect_times();
  }
}

TEST_P(RtpNalTest, EachPacketHasATimestampOfItsOwn) {
  clip = &clip_of(codec, Oddity::slices);
  int count = 0;
  expect_all(changed([&](DraftPacket& draft) { draft.more_ticks = ++count; }));
}

TEST_P(RtpNalTest, RepeatedPackets) {
  for (const auto each : {reliable, lossy}) {
    delivery = each;
    expect_all(mixed([](DraftPacket draft) {
      draft.step = 0;
      return draft;
    }));
  }
}

TEST_P(RtpNalTest, SequenceNumbersThatDoNotCountByOne) {
  for (const int step : {0, 2, 256}) expect_all(changed([&](DraftPacket& draft) { draft.step = step; }));
}

TEST_P(RtpNalTest, GapsBetweenPicturesWithNothingLost) {
  for (const Clip* each : {clip, &clip_of(codec, Oddity::slices), &clip_of(codec, Oddity::open_gop)}) {
    clip = each;
    Drafts drafts = packets();
    for (int i = 1; i < frames; ++i) first_of(drafts, i).step = 3;
    expect_all(drafts);
  }
}

TEST_P(RtpNalTest, GapsInsideAPictureAreForgivenOnceOthersHaveProvedHarmless) {
  Drafts drafts = packets();
  for (DraftPacket& draft : drafts) draft.step = draft.picture > 8 ? 2 : 1;
  for (int i = 1; i < 8; ++i) first_of(drafts, i).step = 2;
  expect_all(drafts);
}

TEST_P(RtpNalTest, ASenderThatChangesItsNameAndNumbers) {
  for (const auto each : {reliable, lossy}) {
    delivery = each;
    Drafts drafts = changed([](DraftPacket& draft) { draft.ssrc = draft.picture / 8; });
    first_of(drafts, 5).step = -20'000;
    first_of(drafts, 16).step = 20'000;
    first_of(drafts, 20).step = -30;
    expect_all(drafts);
  }
}

TEST_P(RtpNalTest, ASecondSenderIsIgnored) {
  const Drafts rival = drafts_of(clip_of(codec, Oddity::slices), nal_units_of);
  Drafts drafts;
  for (DraftPacket draft : packets()) {
    if (!drafts.empty() && drafts.back().ssrc == 8) draft.step -= 500;
    drafts.push_back(draft);
    if (draft.marker) drafts.push_back({rival.back().payload, draft.picture, true, 96, 8, 500});
  }
  EXPECT_THAT(pictures_from(drafts), ::testing::IsSupersetOf(all_but(0, interval)));
}

// Payload types and codecs

TEST_P(RtpNalTest, APayloadTypeOtherThanDeclared) {
  for (const int type : {35, 105}) expect_all(changed([&](DraftPacket& draft) { draft.type = type; }));
}

TEST_P(RtpNalTest, OtherPayloadTypesAndRtcpAmongTheVideo) {
  for (const int type : {8, 72, 107}) {
    expect_all(mixed([&](DraftPacket& draft) {
      return DraftPacket{"<metadata/>", draft.picture, true, type, 7, type == 72 ? 0 : 1};
    }));
  }
}

TEST_P(RtpNalTest, TheWrongCodecIsDeclared) {
  for (const char* declared : {h265 ? "H264" : "H265", "JPEG", "MP4V-ES"}) {
    track.formats[0].encoding = declared;
    expect_all(packets());
    EXPECT_EQ(recorder->usable.at(0).format->codec, codec);
  }
}

TEST_P(RtpNalTest, TheWrongCodecIsDeclaredWithTheRightParameterSets) {
  describe_sets(clip->front());
  track.formats[0].encoding = to_string(other_codec);
  const auto bare = [&](Units& units) {
    std::erase_if(units, [&](const Data& unit) { return is_set(unit); });
  };
  // The first few packets are the price of learning it, and x264's hold only an SEI.
  EXPECT_EQ(pictures_from(packets(bare)), all_but(0, h265 ? interval : 0));
}

TEST_P(RtpNalTest, TheCodecChangesInMidStream) {
  play(packets()).send(drafts_of(clip_of(other_codec), nal_units_of));
  ASSERT_EQ(std::ssize(recorder->usable), 2 * frames);
  EXPECT_EQ(recorder->usable[frames].format->codec, other_codec);
}

TEST_P(RtpNalTest, WhatIsNoKnownCodecIsSaidToBeSo) {
  std::mt19937 random(1);
  Drafts drafts(500);
  for (DraftPacket& draft : drafts)
    draft.payload = big_endian(random() | 0x80000000, 4) + big_endian(random(), 4);
  const Failure failure = play(drafts).failure.value();
  EXPECT_THAT(failure.reason, HasSubstr(std::string(traits_of(codec)->title)));
  EXPECT_EQ(failure.cause, Cause::unsupported_codec);
}

// Loss

TEST_P(RtpNalTest, JoiningInsideAKeyframeWaitsForTheNext) {
  describe_sets((clip = &clip_of(codec, Oddity::slices))->front());
  Drafts drafts = packets();
  drafts.erase(drafts.begin(), std::ranges::find_if(drafts, [&](DraftPacket& draft) {
                                 return is_fragment(draft) &&
                                        kind_of(unit_of_type(fragment_flags(draft) & 0x1F,
                                                             fragment_flags(draft) & 0x3F, "")) ==
                                            nal::Kind::slice;
                               }) + 1);
  EXPECT_EQ(pictures_from(drafts), all_but(0, interval));
}

TEST_P(RtpNalTest, WhicheverPacketIsLostNoWrongPictureComesOutAndTheNextKeyframeDoes) {
  for (const Clip* each : {clip, &clip_of(codec, Oddity::slices)}) {
    clip = each;
    for (const bool markers : {true, false}) {
      Drafts drafts = changed([&](DraftPacket& draft) { draft.marker &= markers; });
      for (DraftPacket& draft : drafts) {
        if (draft.picture < interval - 1 || draft.picture > interval + 1) continue;
        const bool needed = is_fragment(draft) || kind_of(draft.payload) == nal::Kind::slice;
        draft.lost = true;
        std::vector<int> expected =
            needed ? all_but(draft.picture, round_up(draft.picture + 1, interval)) : all_but();
        if (!markers) expected.pop_back();
        EXPECT_EQ(pictures_from(drafts), expected) << "packet " << &draft - drafts.data() << ' ' << markers;
        draft.lost = false;
      }
    }
  }
}

TEST_P(RtpNalTest, AWholePictureIsLost) {
  for (const int lost : {5, interval}) {
    EXPECT_EQ(pictures_from(changed([&](DraftPacket& draft) { draft.lost = draft.picture == lost; })),
              all_but(lost, round_up(lost + 1, interval)));
  }
}

TEST_P(RtpNalTest, ASenderThatDropsAPictureBeforeItNumbersThePackets) {
  for (const int lost : {5, interval}) {
    Drafts drafts = packets();
    std::erase_if(drafts, [&](const DraftPacket& draft) { return draft.picture == lost; });
    EXPECT_EQ(pictures_from(drafts), all_but(lost, round_up(lost + 1, interval)));
  }
}

TEST_P(RtpNalTest, APauseInTheTimestampsIsNoLoss) {
  for (const Clip* each : {clip, &clip_of(codec, Oddity::open_gop)}) {
    clip = each;
    expect_all(
        changed([](DraftPacket& draft) { draft.more_ticks += std::int64_t{draft.picture / 5} * 9000; }));
  }
}

// x264 numbers pictures from 0 to 15.
TEST_P(RtpH264Test, ALostKeyframeAfterWhichTheNumbersHappenToGoOn) {
  EncoderOptions options = encoding_of(scene(), codec);
  options.keyframe_interval = 18;
  const Clip longer = encode_scene(scene(), frames, options);
  clip = &longer;
  EXPECT_EQ(pictures_from(changed([](DraftPacket& draft) { draft.lost = draft.picture / 2 == 9; })),
            all_but(18, frames));
}

TEST_P(RtpH264Test, AnOutageThatIsTooLongForItsSequenceNumbers) {
  EncoderOptions options = encoding_of(scene(), codec);
  options.keyframe_interval = frames;
  const Clip longer = encode_scene(scene(), frames, options);
  clip = &longer;
  Drafts drafts = changed([](DraftPacket& draft) { draft.lost = draft.picture >= 5 && draft.picture < 21; });
  first_of(drafts, 21).step = 5000;
  EXPECT_EQ(pictures_from(drafts), all_but(5, frames));
}

TEST_P(RtpNalTest, TheLastSlicesAreLostOfAPictureThatHasMoreThanTheOneBefore) {
  Clip varied = *clip;
  const Clip& sliced = clip_of(codec, Oddity::slices);
  std::copy_n(sliced.begin(), interval, varied.begin());
  std::copy(sliced.begin() + 2 * interval, sliced.end(), varied.begin() + 2 * interval);
  clip = &varied;
  int slices = 0;
  EXPECT_EQ(pictures_from(changed([&](DraftPacket& draft) {
              if (draft.picture != 2 * interval) return;
              draft.lost = slices > 0;
              if (ends_unit(draft) && (is_fragment(draft) || kind_of(draft.payload) == nal::Kind::slice))
                ++slices;
            })),
            all_but(2 * interval, frames));
}

TEST_P(RtpH264Test, TheRecoveryPointOfALostPictureIsNotGivenToTheNext) {
  clip = &clip_of(codec, Oddity::intra_refresh);
  ASSERT_TRUE(clip->at(interval).keyframe);
  EXPECT_EQ(pictures_from(changed([&](DraftPacket& draft) {
              draft.lost = draft.picture == interval &&
                           (is_fragment(draft) || kind_of(draft.payload) == nal::Kind::slice);
            })),
            all_but(interval, 2 * interval));
}

TEST_P(RtpNalTest, ALostPictureThatNothingRefersToCostsNoOther) {
  clip = &clip_of(codec, Oddity::open_gop);
  const int lost = static_cast<int>(std::ranges::find_if(*clip, &AccessUnit::disposable) - clip->begin());
  EXPECT_EQ(pictures_from(changed([&](DraftPacket& draft) { draft.lost = draft.picture == lost; })),
            all_but(lost, lost + 1));
}

TEST_P(RtpNalTest, ALossJustBeforeAnOpenGopIsReported) {
  clip = &clip_of(codec, Oddity::open_gop);
  const int keyframe = interval - 2;
  ASSERT_TRUE(clip->at(keyframe).keyframe);
  play(changed(
      [&](DraftPacket& draft) { draft.lost = draft.picture >= keyframe - 3 && draft.picture < keyframe; }));
  EXPECT_EQ(recorder->gaps, 1);
  EXPECT_EQ(std::ssize(recorder->usable), frames - 3);
}

}  // namespace
}  // namespace ocelli::testing
