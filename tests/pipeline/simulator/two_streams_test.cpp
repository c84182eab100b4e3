#include "pipeline/simulator/two_streams.h"

#include <arpa/inet.h>
#include <gtest/gtest.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstring>

#include "pipeline/media/video_writer.h"
#include "pipeline/simulator/timeline.h"
#include "tests/pipeline/media/sample_video.h"
#include "tests/support/temp_dir.h"

namespace ocelli {
namespace {

using namespace std::chrono_literals;

constexpr int clip_pictures = 20;
constexpr int level_step = 10;

// The clip has ten pictures a second, each of one gray level that tells its number.
struct TwoStreamsTest : ::testing::Test {
  TwoStreamsTest() {
    const SyntheticScene scene({.size = {64, 48}, .fps = 10});
    VideoWriter writer(dir / "clip.mkv", encoding_of(scene, Codec::h264));
    Image image = scene.frame(0);
    for (int number = 0; number < clip_pictures; ++number) {
      std::memset(image.view().data, (number + 2) * level_step, image.layout().bytes());
      writer.write(image.view(), number * 100ms);
    }
    writer.finish();
  }

  TwoStreams prepare(const char* profile, const char* main_profile) const {
    return prepare_two_streams(dir / "clip.mkv", {parse_profile(profile), dir / "cache", {}, encoding},
                               parse_profile(main_profile), encoding.keyframe_interval);
  }

  // Of the clip's pictures that the access units show.
  static std::vector<int> numbers_in(const std::vector<AccessUnit>& units) {
    std::vector<int> numbers;
    for (const auto& picture : testing::decode_units(units)) {
      numbers.push_back((picture.image.view().data[0] + level_step / 2) / level_step - 2);
    }
    return numbers;
  }

  testing::TempDir dir;
  CameraEncoding encoding{.keyframe_interval = 400ms, .noise = 0};
};

TEST_F(TwoStreamsTest, TheyShowTheSameMomentAtDifferentRates) {
  const TwoStreams streams = prepare("64x48@10:h264:200k", "128x96@20:h264:400k");
  const auto small = numbers_in(streams.substream);
  const auto large = numbers_in(streams.main.units);
  ASSERT_EQ(small.size(), 10U);
  ASSERT_EQ(large.size(), 20U);
  EXPECT_EQ(streams.main.start, 200ms);
  for (int i = 0; i < 10; ++i) EXPECT_EQ(small[i], 2 * i);
  for (int i = 0; i < 20; ++i) EXPECT_EQ(large[i], (i + 4) % 20);
}

TEST_F(TwoStreamsTest, AnIdleTimeIsRepeatedAndNotEncoded) {
  encoding.idle = 10100ms;
  const TwoStreams streams = prepare("64x48@10:h264:200k", "128x96@10:h264:400k:bframes");
  const auto small = numbers_in(streams.substream);
  auto large = numbers_in(streams.main.units);
  ASSERT_EQ(small.size(), 121U);
  ASSERT_EQ(large.size(), 121U);
  constexpr int median = clip_pictures / 2;
  for (int i = 0; i < 121; ++i) EXPECT_EQ(small[i], i < 101 ? median : i - 101) << i;
  std::ranges::rotate(large, large.end() - streams.main.start / 100ms);
  EXPECT_EQ(large, small);

  for (const auto& units : {streams.substream, streams.main.units}) {
    const Timeline timeline(units);
    for (int slot = 0; slot < 121; ++slot) {
      EXPECT_EQ(timeline.due(slot), slot * 100ms);
      EXPECT_EQ(timeline.unit(slot).keyframe, slot % 4 == 0);
    }
  }
  for (const auto& file : std::filesystem::directory_iterator(dir / "cache")) {
    EXPECT_LT(read_clip(file).size(), 40U);
  }
}

TEST_F(TwoStreamsTest, AnIdleCameraNeverLooksFrozen) {
  encoding.idle = 10s;
  encoding.noise = 3;
  const auto pictures = testing::decode_units(prepare("64x48@10:h264:200k", "64x48@10:h264:200k").substream);
  for (int keyframe = 4; keyframe < 100; keyframe += 4) {
    EXPECT_GT(testing::distance(pictures.at(keyframe).image.view(), pictures.at(keyframe - 4).image.view()),
              1);
  }
}

// A picture that one packet carries, as a client gets it.
struct Received {
  int number;
  std::uint32_t timestamp;
  Instant arrival;
};

// Pictures that hold nothing but their number, each a keyframe.
std::vector<AccessUnit> numbered(const AccessUnit& model, int count, int first, MediaTime step) {
  std::vector<AccessUnit> units;
  for (int i = 0; i < count; ++i) {
    const auto bytes = std::make_shared<std::vector<std::uint8_t>>(model.bytes.begin(), model.bytes.end());
    bytes->push_back(static_cast<std::uint8_t>(1 + (first + i) % count));
    units.push_back(
        {.bytes = *bytes, .owner = bytes, .format = model.format, .time = i * step, .keyframe = true});
  }
  return units;
}

std::vector<Received> receive(const Simulator& simulator, const std::string& uri, std::size_t pictures) {
  const int client = socket(AF_INET, SOCK_STREAM, 0);
  const timeval patience{.tv_sec = 20};
  setsockopt(client, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
  const sockaddr_in server{AF_INET, htons(simulator.port()), {htonl(INADDR_LOOPBACK)}};
  EXPECT_EQ(connect(client, reinterpret_cast<const sockaddr*>(&server), sizeof server), 0);
  const std::string requests = "SETUP " + uri +
                               "/video RTSP/1.0\r\nCSeq: 1\r\nTransport: RTP/AVP/TCP\r\n\r\nPLAY " + uri +
                               " RTSP/1.0\r\nCSeq: 2\r\n\r\n";
  EXPECT_EQ(write(client, requests.data(), requests.size()), std::ssize(requests));

  std::vector<Received> received;
  const auto take = [&](void* to, ssize_t size) { return recv(client, to, size, MSG_WAITALL) == size; };
  std::array<std::uint8_t, 65536> packet{};
  for (char first = 0; received.size() < pictures && take(&first, 1);) {
    if (first != '$' || !take(packet.data(), 3)) continue;
    const int size = packet[1] << 8 | packet[2];
    constexpr int marker = 0x80;
    if (!take(packet.data(), size) || !(packet[1] & marker)) continue;
    std::uint32_t timestamp = 0;
    std::memcpy(&timestamp, &packet[4], sizeof timestamp);
    received.push_back({packet[size - 1] - 1, ntohl(timestamp), std::chrono::steady_clock::now()});
  }
  close(client);
  return received;
}

TEST_F(TwoStreamsTest, ACameraSendsTheSameMomentOnTwoClocks) {
  const AccessUnit model = read_clip(dir / "clip.mkv").front();
  constexpr int count = 50;
  constexpr MediaTime step = 20ms;
  // The main clip is too long, as rounding may leave it, and must not fall behind.
  const Simulator simulator(numbered(model, count, 0, step), {.cameras = 3, .listen = "127.0.0.1:0"},
                            MainClip{numbered(model, count, 15, step + 2ms), 15 * step});
  // Returns when the loop's first picture was due, by the picture that came soonest, and its RTP time.
  const auto loop_start = [&](const std::string& uri) {
    const auto received = receive(simulator, uri, 30);
    EXPECT_EQ(received.size(), 30U);
    Instant start = Instant::max();
    int number = received.at(0).number;
    for (const Received& each : received) {
      EXPECT_EQ(each.number, number % count);
      start = std::min(start, each.arrival - step * number++);
    }
    return std::pair{start, received[0].timestamp - 1800U * received[0].number};
  };
  const auto [small, small_clock] = loop_start(simulator.uri(2));
  const auto [large, large_clock] = loop_start(simulator.main_uri(2));
  const double apart = Seconds(large - small).count();
  EXPECT_NEAR(apart, std::round(apart), 0.05);
  EXPECT_GT(std::abs(static_cast<std::int32_t>(large_clock - small_clock)), 3600 * 90000);
}

}  // namespace
}  // namespace ocelli
