#include "pipeline/simulator/simulator.h"

#include <arpa/inet.h>
#include <unistd.h>

#include <list>

#include "tests/pipeline/capture/capture_fixture.h"
#include "vision/cpu_time.h"
#include "vision/error.h"

namespace ocelli {
namespace {

using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

constexpr const char* any_port = "127.0.0.1:0";

// Returns the connection, on which the first camera has been asked to play.
int playing_client(const Simulator& simulator) {
  const int client = socket(AF_INET, SOCK_STREAM, 0);
  const sockaddr_in server{AF_INET, htons(simulator.port()), {htonl(INADDR_LOOPBACK)}};
  EXPECT_EQ(connect(client, reinterpret_cast<const sockaddr*>(&server), sizeof server), 0);
  const std::string requests = "SETUP " + simulator.uri(1) +
                               " RTSP/1.0\r\nCSeq: 1\r\nTransport: RTP/AVP/TCP\r\n\r\nPLAY " +
                               simulator.uri(1) + " RTSP/1.0\r\nCSeq: 2\r\n\r\n";
  EXPECT_EQ(write(client, requests.data(), requests.size()), std::ssize(requests));
  return client;
}

struct SimulatorTest : testing::CaptureFixture {};
struct SimulatedStreamTest : SimulatorTest, ::testing::WithParamInterface<std::pair<Codec, RtspTransport>> {};

TEST_P(SimulatedStreamTest, LoopsWithContinuousTimes) {
  const auto [codec, transport] = GetParam();
  const Simulator simulator(clip(10, codec), {.cameras = 12, .listen = any_port});
  open({.uri = simulator.uri(11), .transport = transport});
  const auto record = recorder.await_units(25);
  const auto pictures = testing::decode_units(record.units);
  ASSERT_GE(pictures.size(), 25U);
  EXPECT_EQ(record.units[0].format->codec, codec);

  // From the camera's own first keyframe on, it plays the clip in order.
  const auto distance_to = [&](int picture, int frame) {
    return testing::distance(pictures[picture].image.view(), scene.frame(frame % 10).view());
  };
  int first = 0;
  for (int frame = 1; frame < 10; ++frame)
    first = distance_to(8, frame) < distance_to(8, first) ? frame : first;
  for (int i = 8; i < 25; ++i) {
    EXPECT_LT(distance_to(i, first + i - 8), distance_to(i, first + i - 7)) << i;
    EXPECT_NEAR((pictures[i].time - pictures[i - 1].time).count(), 40'000, 20) << i;
  }
  EXPECT_EQ(simulator.status().playing, 1);
  EXPECT_GE(simulator.status().sent, 24U);
  capture.reset();
  EXPECT_TRUE(testing::eventually([&] { return simulator.status().playing == 0; }));
}

INSTANTIATE_TEST_SUITE_P(Each, SimulatedStreamTest,
                         ::testing::Values(std::pair{Codec::h264, RtspTransport::tcp},
                                           std::pair{Codec::h265, RtspTransport::tcp},
                                           std::pair{Codec::mjpeg, RtspTransport::tcp},
                                           std::pair{Codec::h264, RtspTransport::udp}));

TEST_F(SimulatorTest, ACrowdReturnsAfterARestart) {
  constexpr int cameras = 20;
  std::optional<Simulator> simulator(std::in_place, clip(), SimulatorOptions{cameras, any_port});
  const std::string address = "127.0.0.1:" + std::to_string(simulator->port());
  supervisor.emplace(options);
  std::list<testing::Recorder> recorders;
  std::vector<std::unique_ptr<Capture>> captures;
  // Each camera has two clients.
  for (int i = 0; i < 2 * cameras; ++i)
    captures.push_back(supervisor->open({simulator->uri(i / 2 + 1)}, recorders.emplace_back()));
  const auto all = [&](CameraState state) {
    return testing::eventually([&] {
      return std::ranges::all_of(recorders, [&](const testing::Recorder& each) {
        const auto states = each.record().states;
        return !states.empty() && states.back() == state;
      });
    });
  };
  EXPECT_TRUE(all(CameraState::streaming));
  simulator.reset();
  EXPECT_TRUE(all(CameraState::offline));
  simulator.emplace(clip(), SimulatorOptions{cameras, address});
  EXPECT_TRUE(all(CameraState::streaming));
}

TEST_F(SimulatorTest, AClientThatStopsReadingMakesItLate) {
  // Large frames, to fill the sockets' buffers quickly.
  scene = SyntheticScene({.size = {640, 480}, .fps = 100, .noise = 100});
  const Simulator simulator(clip(2, Codec::mjpeg), {.listen = any_port});
  const int client = playing_client(simulator);
  EXPECT_TRUE(testing::eventually([&] { return simulator.status().dropped > 0; }));
  EXPECT_GT(simulator.status().lateness_max, Seconds(2));

  const std::uint64_t sent = simulator.status().sent;
  std::vector<char> block(1 << 20);
  EXPECT_TRUE(testing::eventually([&] {
    return read(client, block.data(), block.size()) > 0 &&
           simulator.status().sent > sent + 220;  // past the backlog
  }));
  close(client);
  EXPECT_TRUE(testing::eventually([&] { return simulator.status().playing == 0; }));
}

TEST_F(SimulatorTest, TakesReportsAndAnswersKeepAlivesWhileItPlays) {
  using namespace std::string_literals;
  const Simulator simulator(clip(), {.listen = any_port});
  const int client = playing_client(simulator);
  EXPECT_TRUE(testing::eventually([&] { return simulator.status().sent > 0; }));
  const std::string report = "$\1\0\10\x80\xC9\0\1\0\0\0\1"s;
  const std::string signs = report + "GET_PARAMETER * RTSP/1.0\r\nCSeq: 3\r\n\r\n" + report +
                            "OPTIONS * RTSP/1.0\r\nCSeq: 4\r\n\r\nTEARDOWN * RTSP/1.0\r\nCSeq: 5\r\n\r\n";
  ASSERT_EQ(write(client, signs.data(), signs.size()), std::ssize(signs));

  std::string heard;
  std::vector<char> block(1 << 16);
  for (ssize_t size = 0; (size = read(client, block.data(), block.size())) > 0;)
    heard.append(block.data(), size);
  close(client);
  for (const char* number : {"3", "4", "5"}) {
    EXPECT_THAT(heard, HasSubstr("RTSP/1.0 200 OK\r\nCSeq: "s + number + "\r\n"));
  }
}

TEST_F(SimulatorTest, CountsItsOwnCpuTimeAlone) {
  const auto units = clip();
  const Seconds start = process_cpu_time();
  const Simulator simulator(units, {.listen = any_port});
  const Seconds idle = simulator.cpu_time();
  open({simulator.uri(1)});
  recorder.await_units(5);
  const Seconds work = cpu_time_of(CLOCK_THREAD_CPUTIME_ID) + Seconds(0.1);
  while (cpu_time_of(CLOCK_THREAD_CPUTIME_ID) < work) continue;

  const Seconds own = simulator.cpu_time();
  EXPECT_GT(own, idle);
  EXPECT_LT(own, process_cpu_time() - start - Seconds(0.1));
}

TEST_F(SimulatorTest, HasNoCameraPastTheLast) {
  const Simulator simulator(clip(), {.cameras = 2, .listen = any_port});
  open({simulator.uri(12)});
  expect_failure(CameraState::offline, "404");
}

TEST_F(SimulatorTest, HasNoMainStreamUnlessGivenOne) {
  const Simulator simulator(clip(), {.listen = any_port});
  open({simulator.main_uri(1)});
  expect_failure(CameraState::offline, "404");
}

TEST_F(SimulatorTest, RefusesBadOptionsAndAHeldPort) {
  const Simulator first(clip(1), {.listen = any_port});
  const auto refuses = [&](const SimulatorOptions& bad, const char* cause) {
    EXPECT_THAT([&] { Simulator(clip(1), bad).port(); }, ThrowsMessage<Error>(HasSubstr(cause)));
  };
  refuses({.listen = "127.0.0.1:" + std::to_string(first.port())}, "the port is in use");
  refuses({.listen = "8554"}, "IP:PORT");
  refuses({.listen = "127.0.0.1:70000"}, "IP:PORT");
  refuses({.cameras = 0, .listen = any_port}, "from 1 to");
}

}  // namespace
}  // namespace ocelli
