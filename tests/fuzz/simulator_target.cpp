// What the simulator's clients say.
#include <sys/socket.h>
#include <unistd.h>

#include <array>

#include "pipeline/simulator/rtsp_session.h"
#include "tests/fuzz/target.h"

namespace ocelli::fuzz {
namespace {

Timeline one_packet_clip() {
  static constexpr std::array<std::uint8_t, 16> packet = {'$', 0, 0, 12, 0x80};
  const AccessUnit unit{.bytes = packet, .format = std::make_shared<StreamFormat>(), .keyframe = true};
  return Timeline({unit});
}

// The client has no IP address, so nothing can be sent to it over UDP.
const Target rtsp_requests("rtsp_requests", [](const std::string& input) {
  constexpr std::size_t max_bytes = 32 << 10;  // fits a socket's buffer
  std::array<int, 2> ends{};
  require(socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, ends.data()) == 0);
  require(write(ends[1], input.data(), std::min(input.size(), max_bytes)) >= 0);
  shutdown(ends[1], SHUT_WR);

  SimulatedCameras cameras{{one_packet_clip(), "v=0\r\n"},
                           {std::chrono::steady_clock::now()},
                           Lateness(std::chrono::seconds(1)),
                           RtpClip{one_packet_clip(), "v=0\r\n"}};
  RtspSession session(gst::Owner<GSocket>(g_socket_new_from_fd(ends[0], nullptr)), cameras);
  while (!session.over()) {
    session.serve();
    if (SimulatedFeed* feed = session.feed()) feed->advance(feed->due());
    session.flush();
  }
  close(ends[1]);
});

}  // namespace
}  // namespace ocelli::fuzz
