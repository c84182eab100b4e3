// RTP over UDP, and the choice between it and TCP.
#include <arpa/inet.h>
#include <fmt/core.h>
#include <unistd.h>

#include "pipeline/capture/rtsp/reorder_buffer.h"
#include "pipeline/capture/transport_choice.h"
#include "tests/pipeline/capture/capture_fixture.h"

namespace ocelli {
namespace {

using namespace std::chrono_literals;
using enum CameraState;
using testing::MockCamera;

class UdpSocket {
 public:
  // On 127.0.0.`host`.
  explicit UdpSocket(int host = 1) {
    sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK - 1 + host)}};
    socklen_t size = sizeof address;
    EXPECT_EQ(bind(socket_, reinterpret_cast<sockaddr*>(&address), size), 0);
    getsockname(socket_, reinterpret_cast<sockaddr*>(&address), &size);
    port_ = ntohs(address.sin_port);
  }
  ~UdpSocket() { close(socket_); }

  int port() const { return port_; }
  void send(int port, const std::string& bytes) const {
    const sockaddr_in to{
        .sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
    sendto(socket_, bytes.data(), bytes.size(), 0, reinterpret_cast<const sockaddr*>(&to), sizeof to);
  }
  bool has_heard() const {
    char first = 0;
    return recv(socket_, &first, 1, MSG_DONTWAIT) > 0;
  }

 private:
  const int socket_ = socket(AF_INET, SOCK_DGRAM, 0);
  int port_ = 0;
};

struct RtspUdpTest : testing::CaptureFixture {
  // Over UDP, the camera grants `transport`.
  void connect(RtspTransport choice, const MaybeReply& to_tcp, const std::string& transport = "RTP/AVP") {
    camera.emplace([=](const Request& r) -> MaybeReply {
      if (r.method != "SETUP") return std::nullopt;
      if (r.header("Transport").find("TCP") != std::string::npos) return to_tcp;
      return Reply{200, "Session: 1\r\nTransport: " + transport + "\r\n"};
    });
    open({.uri = camera->uri(), .transport = choice});
  }

  int client_port() const {
    const std::string transport = camera->requests("SETUP").back().header("Transport");
    return std::stoi(transport.substr(transport.find('=') + 1));
  }

  void send_video(const UdpSocket& from, bool swapping = false) {
    for (const AccessUnit& unit : units) {
      auto packets = camera->packets_of(unit);
      if (swapping && packets.size() > 2) std::swap(packets[1], packets.back());
      for (const auto& packet : packets) from.send(client_port(), packet);
    }
  }

  void expect_video(const States& states = {streaming}) const {
    const auto record = recorder.await_units(units.size());
    EXPECT_EQ(record.units.size(), units.size());
    EXPECT_EQ(record.states, states) << record.reason;
    EXPECT_EQ(record.damaged, 0);
  }

  const std::vector<AccessUnit> units = clip(7);
  const UdpSocket sender;
};

struct RefusedTcpTest : RtspUdpTest, ::testing::WithParamInterface<MockCamera::Reply> {};

TEST_P(RefusedTcpTest, UdpIsTriedWithoutAFailure) {
  connect(RtspTransport::any, GetParam());
  ASSERT_TRUE(camera->await("PLAY"));
  send_video(sender);
  expect_video();
}

constexpr std::array ways_to_refuse{"WithItsStatus", "WithAnotherStatus", "AsForbidden",
                                    "AsTooMuch",     "ByHangingUp",       "ByGrantingUdp"};

INSTANTIATE_TEST_SUITE_P(
    Each, RefusedTcpTest,
    ::testing::Values(MockCamera::Reply{461}, MockCamera::Reply{400}, MockCamera::Reply{403},
                      MockCamera::Reply{453}, MockCamera::Reply{.status = 0, .hang_up = true},
                      MockCamera::Reply{200, "Transport: RTP/AVP;unicast;server_port=2-3\r\n"}),
    [](const auto& each) { return ways_to_refuse.at(each.index); });

TEST_F(RtspUdpTest, TcpIsGrantedAndStaysSilent) {
  options.stall_timeout = Seconds(2);
  connect(RtspTransport::any, std::nullopt);
  ASSERT_TRUE(camera->await("PLAY", 2));
  send_video(sender);
  expect_video({stalled, streaming});
}

TEST_F(RtspUdpTest, TcpGetsNoAnswer) {
  options.stall_timeout = Seconds(2);
  connect(RtspTransport::any, Reply{0});
  ASSERT_TRUE(camera->await("PLAY"));
  send_video(sender);
  expect_video({stalled, streaming});
}

struct BrokenTcpTest : RtspUdpTest, ::testing::WithParamInterface<int> {};

TEST_P(BrokenTcpTest, TheCameraHangsUpOnPlayAndUdpIsTriedWithoutAFailure) {
  camera.emplace([status = GetParam(), tcp = std::make_shared<bool>()](const Request& r) -> MaybeReply {
    if (r.method == "SETUP") *tcp = r.header("Transport").find("TCP") != std::string::npos;
    if (r.method == "PLAY" && *tcp) return Reply{.status = status, .hang_up = true};
    return r.method == "SETUP" ? MaybeReply(Reply{200}) : std::nullopt;
  });
  open({.uri = camera->uri(), .transport = RtspTransport::any});
  ASSERT_TRUE(camera->await("SETUP", 2));
  ASSERT_THAT(camera->requests("SETUP")[1].header("Transport"), ::testing::HasSubstr("client_port"));
  send_video(sender);
  expect_video();
}

INSTANTIATE_TEST_SUITE_P(WithAndWithoutAReply, BrokenTcpTest, ::testing::Values(200, 0));

TEST_F(RtspUdpTest, ATransportThatWasChosenIsTheOnlyOneTried) {
  connect(RtspTransport::tcp, Reply{461});
  expect_failure(offline, "refuses the transport");
  ASSERT_TRUE(camera->await("SETUP", 3));
  EXPECT_TRUE(camera->requests("PLAY").empty());
}

TEST_F(RtspUdpTest, MulticastIsNotJoinedAndTheReasonNamesBothTransports) {
  connect(RtspTransport::any, Reply{461}, "RTP/AVP;multicast;port=2-3");
  expect_failure(offline,
                 "over TCP, the camera refuses the transport (461); over UDP, the camera offers only");
}

TEST_F(RtspUdpTest, TcpIsGrantedWhereUdpWasAskedFor) {
  connect(RtspTransport::udp, std::nullopt, "RTP/AVP/TCP;interleaved=0-1");
  ASSERT_TRUE(camera->await("PLAY"));
  for (const AccessUnit& unit : units) camera->send(unit);
  expect_video();
}

TEST_F(RtspUdpTest, PlayIsGrantedOnlyOnceEveryTrackIsSetUp) {
  camera.emplace([all = std::make_shared<bool>()](const Request& r) {
    *all = *all || r.uri.ends_with("/audio");
    if (r.method == "DESCRIBE") {
      return MockCamera::description(MockCamera::h264_track + std::string("m=audio\r\na=control:audio"));
    }
    return Reply{r.method == "PLAY" && !*all ? 455 : 200};
  });
  open({.uri = camera->uri(), .transport = RtspTransport::udp});
  ASSERT_TRUE(camera->await("PLAY", 5));
  const std::string transport = camera->requests("SETUP").front().header("Transport");
  const int port = std::stoi(transport.substr(transport.find('=') + 1));
  EXPECT_NE(port, client_port());
  for (const AccessUnit& unit : units) {
    for (const auto& packet : camera->packets_of(unit)) sender.send(port, packet);
  }
  expect_video();
}

TEST_F(RtspUdpTest, PacketsComeOutOfOrderAndFromAnotherPortThanWasNamed) {
  const UdpSocket named;
  connect(RtspTransport::udp, std::nullopt, fmt::format("RTP/AVP;server_port={}", named.port()));
  ASSERT_TRUE(camera->await("PLAY"));
  EXPECT_EQ(client_port() % 2, 0);
  EXPECT_TRUE(named.has_heard());  // as a firewall would need
  send_video(sender, true);
  expect_video();
}

TEST_F(RtspUdpTest, PacketsComeFromAnotherAddressOfTheCameraButNotFromTwo) {
  connect(RtspTransport::udp, std::nullopt);
  ASSERT_TRUE(camera->await("PLAY"));
  const UdpSocket second(2);
  const UdpSocket third(3);
  for (const AccessUnit& unit : units) {
    for (std::string packet : camera->packets_of(unit)) {
      second.send(client_port(), packet);
      packet[11] = 9;  // the SSRC
      third.send(client_port(), packet);
    }
  }
  expect_video();
}

TEST_F(RtspUdpTest, ReportsComeFromTheCamerasOwnAddressAndVideoFromAnother) {
  connect(RtspTransport::udp, std::nullopt);
  ASSERT_TRUE(camera->await("PLAY"));
  sender.send(client_port(), {"\x80\xc9\0\1\0\0\0\7", 8});
  send_video(UdpSocket(2));
  expect_video();
}

TEST_F(RtspUdpTest, TheCameraHangsUpAndGoesOnSending) {
  connect(RtspTransport::udp, std::nullopt);
  ASSERT_TRUE(camera->await("PLAY"));
  camera->hang_up();
  send_video(sender);
  expect_video();
}

TEST(TransportChoiceTest, TcpIsKeptThroughTheSilenceOfACameraThatItHasWorkedFor) {
  using enum TransportChoice::Fault;
  TransportChoice choice;
  choice.worked();
  EXPECT_FALSE(choice.turn_to_other(unclear));
  EXPECT_FALSE(choice.turn_to_other(unclear));
  EXPECT_TRUE(choice.turn_to_other(unclear));
  choice.worked();
  choice.start_over();
  EXPECT_EQ(choice.current(), RtspTransport::tcp);
}

TEST(TransportChoiceTest, UdpComesFirstWhileOnlyItHasWorked) {
  using enum TransportChoice::Fault;
  TransportChoice choice;
  ASSERT_TRUE(choice.turn_to_other(refused));
  choice.worked();
  choice.start_over();
  EXPECT_EQ(choice.current(), RtspTransport::udp);
  EXPECT_TRUE(choice.turn_to_other(refused));
  EXPECT_EQ(choice.current(), RtspTransport::tcp);
  EXPECT_FALSE(choice.turn_to_other(refused));
}

struct ReorderBufferTest : ::testing::Test {
  void push(std::initializer_list<int> numbers) {
    for (const int number : numbers) {
      std::array<std::uint8_t, 12> packet{0x80, 96, static_cast<std::uint8_t>(number >> 8),
                                          static_cast<std::uint8_t>(number)};
      buffer.push(packet, now);
    }
  }

  Instant now;
  std::vector<int> out;
  rtsp::ReorderBuffer buffer{
      [this](rtsp::Packet packet, Instant) { out.push_back(rtsp::sequence_of(packet)); }};
};

TEST_F(ReorderBufferTest, OrdersPacketsAcrossTheWrap) {
  push({65534, 1, 0, 1, 65535, 2});
  EXPECT_EQ(out, (std::vector{65534, 65535, 0, 1, 2}));
}

TEST_F(ReorderBufferTest, GivesUpEachMissingPacketInItsOwnTime) {
  push({1, 3, 5});
  now += 60ms;
  push({8});
  buffer.expire(now);
  EXPECT_EQ(out, std::vector{1});
  buffer.expire(now + 40ms);
  EXPECT_EQ(out, (std::vector{1, 3, 5}));
  push({7, 6});
  EXPECT_EQ(out, (std::vector{1, 3, 5, 6, 7, 8}));
}

TEST_F(ReorderBufferTest, FollowsASenderThatStartsAgain) {
  push({5000, 5002, 10, 11, 20000});
  EXPECT_EQ(out, (std::vector{5000, 5002, 10, 11, 20000}));
}

}  // namespace
}  // namespace ocelli
