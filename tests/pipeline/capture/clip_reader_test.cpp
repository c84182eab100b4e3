#include "pipeline/capture/clip_reader.h"

#include <fmt/core.h>
#include <gmock/gmock.h>
#include <sys/stat.h>

#include "tests/pipeline/media/sample_video.h"
#include "tests/support/temp_dir.h"
#include "vision/error.h"

namespace ocelli {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

struct ClipReaderTest : ::testing::Test {
  std::filesystem::path write(const std::string& name, Codec codec = Codec::h264, int b_frames = 0) const {
    EncoderOptions options = encoding_of(scene, codec);
    options.b_frames = b_frames;
    options.keyframe_interval = 10;
    write_scene(dir / name, scene, frames, options);
    return dir / name;
  }

  // Passes a clip's video through `elements` into a new file.
  std::filesystem::path remux(const std::string& name, const std::string& elements) const {
    testing::run_pipeline(fmt::format("filesrc location={} ! qtdemux ! {} ! filesink location={}",
                                      write("in.mp4").string(), elements, (dir / name).string()));
    return dir / name;
  }

  void expect_whole(const std::filesystem::path& path) const {
    SCOPED_TRACE(path.filename());
    testing::expect_scene(testing::decode_units(testing::read_units(path)), scene, frames);
  }

  static void expect_refusal(const std::filesystem::path& path, const std::string& cause) {
    ::testing::internal::CaptureStderr();
    EXPECT_THAT([&] { testing::read_units(path); },
                ThrowsMessage<Error>(AllOf(HasSubstr(path.string()), HasSubstr(cause))));
    EXPECT_EQ(::testing::internal::GetCapturedStderr(), "");
  }

  static constexpr int frames = 25;
  testing::TempDir dir;
  SyntheticScene scene = testing::busy_scene();
};

TEST_F(ClipReaderTest, KnowsTheFormatAndDuration) {
  const ClipReader reader(write("a b!.mp4"));
  EXPECT_EQ(reader.format().codec, Codec::h264);
  EXPECT_EQ(reader.format().size, scene.options().size);
  EXPECT_EQ(reader.format().declared_fps, 25);
  EXPECT_EQ(reader.duration(), std::chrono::seconds(1));
}

TEST_F(ClipReaderTest, DeliversEveryFrameOfEveryContainer) {
  for (const char* name : {"a.mp4", "a.mkv", "a.avi", "a.ts"}) expect_whole(write(name));
  for (const char* name : {"h265.mp4", "h265.ts"}) expect_whole(write(name, Codec::h265));
  for (const char* name : {"jpeg.avi", "jpeg.mkv"}) expect_whole(write(name, Codec::mjpeg));
}

TEST_F(ClipReaderTest, BFramesGetTheirTimesAlsoWhereTheContainerHasNone) {
  for (const char* name : {"a.mp4", "a.mkv", "a.avi", "a.ts"}) expect_whole(write(name, Codec::h264, 3));
}

TEST_F(ClipReaderTest, ReadsABareStream) {
  expect_whole(remux("a.h264", "h264parse ! video/x-h264,stream-format=byte-stream"));
}

TEST_F(ClipReaderTest, OtherCodecsAndRawVideoGoToSoftware) {
  for (const char* coding :
       {"vp8enc deadline=1 target-bitrate=900000", "videoconvert ! video/x-raw,format=YUY2"}) {
    const auto path = remux("a.avi", fmt::format("avdec_h264 ! {} ! avimux", coding));
    EXPECT_EQ(ClipReader(path).format().codec, Codec::other);
    expect_whole(path);
  }
}

TEST_F(ClipReaderTest, SkipsAnAudioTrackThatComesFirst) {
  testing::run_pipeline(
      fmt::format("audiotestsrc num-buffers=40 ! matroskamux name=mux ! filesink location={} filesrc "
                  "location={} ! qtdemux ! "
                  "queue ! mux.video_0",
                  (dir / "a.mkv").string(), write("in.mp4").string()));
  expect_whole(dir / "a.mkv");
}

TEST_F(ClipReaderTest, RefusesWhatIsNoVideo) {
  expect_refusal(dir / "missing.mp4", "no such file");
  expect_refusal(dir.write("empty.mp4", ""), "empty");
  expect_refusal(dir.write("text.mp4", "These are the minutes of the meeting.\n"), "not a video file");
  expect_refusal(dir.write("list.mp4", "#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\na.ts\n"),
                 "not a video file");
  expect_refusal(dir.path(), "folder");
  mkfifo((dir / "pipe").c_str(), 0600);
  expect_refusal(dir / "pipe", "not a regular file");
  testing::run_pipeline("audiotestsrc num-buffers=4 ! matroskamux ! filesink location=" +
                        (dir / "a.mkv").string());
  expect_refusal(dir / "a.mkv", "no video");
}

TEST_F(ClipReaderTest, NoticesACutWhereverItFalls) {
  for (const auto& path : {write("a.mp4"), remux("index_first.mp4", "mp4mux faststart=true"), write("a.mkv"),
                           write("a.avi"), write("a.ts")}) {
    const std::string whole = testing::content_of(path);
    for (const std::size_t size : {std::size_t{1001}, whole.size() / 2 | 1, whole.size() - 9}) {
      expect_refusal(dir.write("cut" + path.filename().string(), whole.substr(0, size)), "cut short");
    }
  }
}

// Where this fails, that container's own check in container.cpp may no longer be needed.
TEST_F(ClipReaderTest, TheDemuxersAloneMissACut) {
  for (const auto& [path, demuxer] : {std::pair{remux("index_first.mp4", "mp4mux faststart=true"), "qtdemux"},
                                      {write("a.mkv"), "matroskademux"},
                                      {write("a.avi"), "avidemux"},
                                      {write("a.ts"), "tsdemux"}}) {
    const std::string whole = testing::content_of(path);
    const auto cut = dir.write("cut", whole.substr(0, whole.size() * 3 / 4 | 1));
    testing::run_pipeline(fmt::format("filesrc location={} ! {} ! fakesink", cut.string(), demuxer));
  }
}

TEST_F(ClipReaderTest, DeliversWhatPrecedesACut) {
  const std::string whole = testing::content_of(write("a.mkv"));
  ClipReader reader(dir.write("cut.mkv", whole.substr(0, whole.size() * 3 / 4)));
  for (int i = 0; i < 10; ++i) EXPECT_EQ(reader.next().value().time, scene.time(i));
}

}  // namespace
}  // namespace ocelli
