#include "service/outputs/evidence/cut.h"

#include <gtest/gtest.h>

#include <fstream>

#include "pipeline/capture/clip_reader.h"
#include "pipeline/media/frame_mats.h"
#include "pipeline/media/still_image.h"
#include "pipeline/media/video_writer.h"
#include "service/model/names.h"
#include "service/outputs/evidence/reader.h"
#include "tests/service/parse_message.h"
#include "tests/support/temp_dir.h"
#include "vision/error.h"

namespace ocelli::testing {
namespace {

using namespace std::chrono_literals;
using Stretches = std::vector<std::pair<std::int64_t, std::int64_t>>;  // in seconds
constexpr std::int64_t second = 1'000'000;

// Segments of one picture a second, whose bytes say which it is.
class CutTest : public ::testing::Test {
 protected:
  struct Run {
    int first = 0;
    int last = 0;
    int keyframe_interval = 4;
    v1::Camera::Stream stream = v1::Camera::MAIN;
    Areas blanked;
    int recovery_frames = 0;
  };

  void record(const Run& run) {
    static const auto format = std::make_shared<const StreamFormat>(StreamFormat{.codec = Codec::mjpeg});
    ++runs;
    const auto is_keyframe = [&](int time) { return (time - run.first) % run.keyframe_interval == 0; };
    for (int first = run.first; first <= run.last; first += 2) {
      std::vector<KeptUnit> units;
      for (int time = first; time <= std::min(first + 1, run.last); ++time) {
        const auto byte = std::make_shared<std::uint8_t>(time);
        units.push_back({.unit = {.bytes = {byte.get(), 1},
                                  .owner = byte,
                                  .format = format,
                                  .time = time * 1s,
                                  .keyframe = is_keyframe(time),
                                  .recovery_frames = is_keyframe(time) ? run.recovery_frames : 0},
                         .taken = Instant(time * 1s)});
      }
      v1::SegmentIndex index;
      index.set_run(runs);
      index.set_part(first / 2);
      index.set_stream(run.stream);
      index.set_keyframe_us((first - (first - run.first) % run.keyframe_interval) * second);
      *index.mutable_blanked() = run.blanked;
      const SegmentBytes bytes = make_segment(index, {Codec::mjpeg, {16, 16}}, units, {});
      store().put({{runs, first * second}, EvidenceFormat::segment, *index.taken_us().rbegin(), "door"},
                  {bytes.head, bytes.samples});
    }
  }

  Cut between(int from, int to, const Areas& areas = {}) {
    return cut(store(), segments_for(store(), "door", from * second, to * second), from * second, to * second,
               [&](const auto&) { return areas; });
  }

  template <typename Item, typename Start, typename End>
  static Stretches stretches(const std::vector<Item>& items, Start start, End end) {
    Stretches all;
    for (const Item& item : items)
      all.emplace_back(std::invoke(start, item) / second, std::invoke(end, item) / second);
    return all;
  }
  static Stretches pieces(const Cut& cut) {
    return stretches(cut.pieces, &Cut::Piece::start_us, &Cut::Piece::end_us);
  }
  static Stretches gaps(const Cut& cut) {
    return stretches(cut.gaps, &Cut::Gap::start_us, &Cut::Gap::end_us);
  }

  static Areas area() {
    const v1::Analysis analysis = Text{"privacy { polygon { x: 1 } polygon { y: 1 } polygon {} }"};
    return analysis.privacy();
  }

  static v1::Event event_at(int time) {
    v1::Event event =
        Text{"camera: 'door' type: MOTION_STARTED evidence_status { kind: CLIP state: PENDING }"};
    event.set_id(event_id(1));
    event.mutable_time()->set_seconds(time);
    return event;
  }
  v1::EvidenceStatus status_of(v1::Event event, const Areas& areas = {}) const {
    catalog->describe(event, [&] { return areas; });
    return event.evidence_status(0);
  }
  static v1::EvidenceNote note(int from, int to) {
    v1::EvidenceNote note;
    note.set_camera("door");
    note.set_start_us(from * second);
    note.set_end_us(to * second);
    return note;
  }
  void restart() { catalog = std::make_unique<EvidenceCatalog>(EvidenceOptions{folder / "evidence"}, 100); }
  EvidenceStore& store() const { return catalog->store(); }

  TempDir folder;
  std::unique_ptr<EvidenceCatalog> catalog =
      std::make_unique<EvidenceCatalog>(EvidenceOptions{folder / "evidence"}, 100);
  int runs = 0;
};

TEST_F(CutTest, StartsAtTheKeyframeBeforeItEvenSegmentsAwayAndNamesWhatIsMissing) {
  record({.first = 10, .last = 39, .keyframe_interval = 20});
  record({.first = 50, .last = 59});
  const Cut made = between(27, 70);
  EXPECT_EQ(pieces(made), (Stretches{{10, 39}, {50, 59}}));
  EXPECT_EQ(gaps(made), (Stretches{{39, 50}, {59, 70}}));
  EXPECT_EQ(pieces(between(31, 55)), (Stretches{{30, 39}, {50, 55}}));
  EXPECT_TRUE(between(41, 49).pieces.empty());
}

TEST_F(CutTest, EachMomentComesOnceWhereStreamsOverlap) {
  record({.first = 10, .last = 21});
  record({.first = 18, .last = 31, .stream = v1::Camera::ANALYZED});
  record({.first = 30, .last = 49});
  record({.first = 40, .last = 45, .stream = v1::Camera::ANALYZED});
  EXPECT_EQ(pieces(between(10, 49)), (Stretches{{10, 17}, {18, 29}, {30, 49}}));

  EvidenceReader reader(*catalog);
  const Download download = reader.export_video("door", UtcTime(10s), UtcTime(49s), {}, {});
  const ServedFile& file = download.video->file;
  const std::string pictures = file.read(file.size() - 40, 100);
  ASSERT_EQ(pictures.size(), 40U);
  for (int i = 0; i < 40; ++i) EXPECT_EQ(pictures[i], 10 + i);
  EXPECT_EQ(file.read(file.size() - 33, 3), pictures.substr(7, 3));
  EXPECT_EQ(download.video->contents.kept(2).position_seconds(), 20);

  store().erase(store().segments("door", 12 * second, 12 * second).at(0));
  EXPECT_NE(reader.export_video("door", UtcTime(10s), UtcTime(49s), {}, {}).etag, download.etag);
  EXPECT_THROW(file.read(0, file.size()), Error);
}

TEST_F(CutTest, ADamagedSegmentCostsOnlyItsGroupOfPictures) {
  record({.first = 10, .last = 29});
  std::ofstream(store().path_of(store().segments("door", 14 * second, 14 * second).at(0))) << "garbage";
  const Cut made = between(10, 29);
  EXPECT_EQ(pieces(made), (Stretches{{10, 13}, {18, 29}}));
  EXPECT_EQ(std::ranges::count(made.gaps, "its file cannot be read", &Cut::Gap::reason), 1);
}

TEST_F(CutTest, WhatShowsAPrivacyAreaIsLeftOut) {
  record({.first = 10, .last = 19});
  record({.first = 20, .last = 29, .blanked = area()});
  EXPECT_EQ(pieces(between(10, 29)), (Stretches{{10, 19}, {20, 29}}));
  const Cut covered = between(10, 29, area());
  EXPECT_EQ(pieces(covered), (Stretches{{20, 29}}));
  EXPECT_TRUE(covered.withheld);

  catalog->close_clip(evidence_key(event_at(12)), note(10, 18), {}, "");
  EXPECT_EQ(status_of(event_at(12)).state(), v1::EvidenceStatus::READY);
  EXPECT_EQ(status_of(event_at(12), area()).state(), v1::EvidenceStatus::WITHHELD);
}

TEST_F(CutTest, AClipThatACrashLeftOpenEndsWhereItsVideoDoes) {
  const v1::Event event = event_at(15);
  catalog->await(evidence_key(event), v1::Evidence::CLIP);
  catalog->open_clip(evidence_key(event), note(10, 3600));
  record({.first = 10, .last = 23});
  EXPECT_EQ(status_of(event).state(), v1::EvidenceStatus::PENDING);
  restart();
  record({.first = 40, .last = 49});
  restart();
  const v1::EvidenceStatus status = status_of(event);
  EXPECT_EQ(status.state(), v1::EvidenceStatus::READY);
  EXPECT_EQ(status.end_time().seconds(), 23);
  EXPECT_EQ(status.reason(), "the service stopped while it was being recorded");
}

TEST_F(CutTest, AWholeClipOfFormat1CanBeHadAsH264) {
  const v1::Event event = event_at(15);
  create_directories(folder / "evidence");
  VideoWriter writer(store().path_of({evidence_key(event), EvidenceFormat::quicktime}),
                     {.profile = {.size = {64, 48}, .codec = Codec::mjpeg}});
  for (int i = 0; i < 120; ++i) writer.write(Image(FrameLayout{{64, 48}}).view(), i * 40ms);
  writer.finish();
  restart();
  EvidenceReader reader(*catalog);
  EXPECT_EQ(reader.open(event, v1::Evidence::CLIP, {}, {}).mime_type, "video/quicktime");
  const Download download = reader.open(event, v1::Evidence::CLIP, {}, {.h264 = true});
  EXPECT_EQ(download.mime_type, "video/mp4");
  std::ofstream(folder / "clip.mp4") << download.video->file.read(0, download.video->file.size());
  const ClipReader clip(folder / "clip.mp4");
  EXPECT_EQ(clip.format().codec, Codec::h264);
  EXPECT_EQ(clip.duration(), 120 * 40ms);
}

TEST_F(CutTest, WithGradualRefreshItStartsEarlyEnoughToBeWholeInTime) {
  record({.first = 10, .last = 39, .recovery_frames = 3});
  EXPECT_EQ(pieces(between(23, 30)), (Stretches{{18, 30}}));
}

TEST_F(CutTest, AClipIsReadyOnlyWhileItHasAKeyframe) {
  record({.first = 10, .last = 39, .keyframe_interval = 20});
  catalog->close_clip(evidence_key(event_at(15)), note(14, 35), {}, "");
  store().erase(store().segments("door", 10 * second, 10 * second).at(0));
  EXPECT_EQ(status_of(event_at(15)).reason(), "its start has been removed");
  store().erase(store().segments("door", 30 * second, 30 * second).at(0));
  EXPECT_EQ(status_of(event_at(15)).state(), v1::EvidenceStatus::LOST);
}

TEST_F(CutTest, AfterTheClockIsSetBackEachClipKeepsItsOwnVideo) {
  const auto own = [&](int run) {
    v1::EvidenceNote clip = note(12, 20);
    clip.set_first_sequence(run);
    catalog->close_clip({run, 0}, clip, {}, "");
    return catalog->note({run, 0}, EvidenceFormat::clip_note).value();
  };
  record({.first = 10, .last = 21});
  const v1::EvidenceNote earlier = own(1);
  record({.first = 8, .last = 25});
  for (const auto& [clip, run] : {std::pair(earlier, 1), {own(2), 2}}) {
    const auto segments = segments_for(store(), clip);
    EXPECT_GE(segments.size(), 5U);
    for (const EvidenceFile& file : segments) EXPECT_EQ(file.key.sequence, run);
  }
}

TEST_F(CutTest, AnAreaDrawnLaterIsBlankedWhereverAMainPictureMayShowIt) {
  v1::Event event = event_at(15);
  event.mutable_evidence_status(0)->set_kind(v1::Evidence::PICTURE);
  Image white({{200, 100}, PixelFormat::gray});
  std::fill_n(white.view().data, white.layout().bytes(), 255);
  const v1::Analysis strip =
      Text{"privacy { polygon {x: 0.1} polygon {x: 0.2} polygon {x: 0.2 y: 1} polygon {x: 0.1 y: 1} }"};
  const std::vector<PastPrivacy> privacy{{1, strip}};
  const auto keep = [&](const v1::EvidenceNote& note) {
    catalog->keep_picture(evidence_key(event), encode_jpeg(white.view()), note, false);
  };
  EvidenceReader reader(*catalog);

  keep(Text{"stream: MAIN framings { width: 0.5 height: 1 }"});
  const Download download = reader.open(event, v1::Evidence::PICTURE, privacy, {});
  edit_jpeg(download.video->file.read(0, download.video->file.size()), [](cv::Mat& rgb) {
    for (const int x : {30, 65}) EXPECT_LT(rgb.ptr(50)[3 * x], 20) << x;
    EXPECT_GT(rgb.ptr(50)[300], 235);
  });
  keep(Text{"stream: MAIN other_view: true"});
  EXPECT_EQ(status_of(event, strip.privacy()).state(), v1::EvidenceStatus::WITHHELD);
  EXPECT_THROW(reader.open(event, v1::Evidence::PICTURE, privacy, {}), Error);
}

TEST_F(CutTest, ALossKeepsItsReasonThroughARestart) {
  catalog->close_clip(evidence_key(event_at(15)), note(10, 20), {}, "the disk is nearly full");
  EXPECT_EQ(catalog->totals().lost, 1);
  restart();
  EXPECT_EQ(status_of(event_at(15)).state(), v1::EvidenceStatus::LOST);
  EXPECT_EQ(status_of(event_at(15)).reason(), "the disk is nearly full");
}

}  // namespace
}  // namespace ocelli::testing
