#pragma once

#include <gio/gio.h>
#include <netinet/in.h>

#include <array>
#include <functional>
#include <optional>
#include <vector>

#include "pipeline/capture/network_policy.h"
#include "pipeline/capture/rtsp/packet.h"
#include "pipeline/media/gst/owner.h"

namespace ocelli::rtsp {

// Two ports in a row, for a track's RTP and RTCP. They send only to the address of the RTSP connection,
// whatever the camera names, and never wait. One thread at a time.
class UdpPorts {
 public:
  // Throws a Setback.
  UdpPorts(GSocket* connection, std::shared_ptr<const NetworkPolicy> networks);

  int first_port() const { return first_port_; }
  std::vector<int> descriptors() const;

  // Sends to the camera's RTP port, so that a firewall or NAT lets its packets back in.
  void open_way_to(int camera_port);
  // Nothing is sent until the camera has named a port, or sent from one.
  void send_rtcp(Packet packet);
  // Reads as many of the packets that have come as fit in `scratch`.
  void receive(int descriptor, std::span<char> scratch, const std::function<void(Packet)>& on_packet);

 private:
  void send(GSocket* from, int port, Packet packet);
  bool admits(const sockaddr_storage& sender);

  const std::shared_ptr<const NetworkPolicy> networks_;
  std::array<gst::Owner<GSocket>, 2> sockets_;
  int first_port_ = 0;
  sockaddr_storage camera_{};
  int rtcp_port_ = 0;                       // the camera's
  std::optional<sockaddr_storage> sender_;  // of the video
};

}  // namespace ocelli::rtsp
