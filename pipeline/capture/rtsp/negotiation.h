#pragma once

#include <memory>
#include <optional>
#include <string>

#include "pipeline/capture/rtsp/description.h"
#include "pipeline/capture/rtsp/dialogue.h"
#include "pipeline/capture/rtsp/srtp.h"
#include "pipeline/capture/rtsp/udp_ports.h"

// The requests that set up a session. They wait for the camera, and throw a Setback.
namespace ocelli::rtsp {

// What the camera has agreed to send.
struct Agreement {
  Description description;
  std::size_t section = 0;  // the video's
  std::string base_uri;
  std::string track_uri;
  bool offers_get_parameter = false;
  std::unique_ptr<UdpPorts> udp;         // null over TCP
  std::unique_ptr<UdpPorts> unread_udp;  // for other tracks, if they must be set up
  int channel = 0;                       // of RTP over TCP
  std::unique_ptr<Srtp> srtp;            // null if it is not encrypted

  const TrackDescription& track() const { return description.sections.at(section).track; }
};

// OPTIONS, DESCRIBE and SETUP, for the first video that we can play. `ssrc` is ours.
Agreement set_up(Dialogue& dialogue, const CaptureOptions& options, std::uint32_t ssrc);

// For a camera that plays all of its tracks or none. False if there was none to set up.
bool set_up_other_tracks(Dialogue& dialogue, Agreement& agreement);

// Returns the URI by which the camera knows the session. `has_video` ends the wait for a reply.
std::string play(Dialogue& dialogue, Agreement& agreement, const std::function<bool()>& has_video);

}  // namespace ocelli::rtsp
