#pragma once

#include <memory>

#include "pipeline/capture/connection.h"
#include "pipeline/capture/rtp/sender_follower.h"
#include "pipeline/capture/rtp/track_description.h"

namespace ocelli::rtp {

// Turns one encoding's packets into access units and failures for a listener, on the caller's thread. One
// thread at a time.
class Depacketizer {
 public:
  virtual ~Depacketizer() = default;

  virtual void push(const Packet& packet) = 0;
  // As RtpTrack's.
  virtual bool holding() const { return false; }
  virtual void quiet() {}
};

// What a depacketizer is made for. Only the listener outlasts the making.
struct Setting {
  const TrackDescription& track;
  const RtpFormat& format;
  Delivery delivery;
  ConnectionListener& listener;
};

// RFC 6184 and RFC 7798.
std::unique_ptr<Depacketizer> open_nal_depacketizer(Codec codec, const Setting& setting);
// RFC 2435.
std::unique_ptr<Depacketizer> open_jpeg_depacketizer(const Setting& setting);
// These throw `unsupported` for a missing GStreamer element.
std::unique_ptr<Depacketizer> open_depayloader(const char* element, std::string_view encoding,
                                               const Setting& setting);
std::unique_ptr<Depacketizer> open_transport_stream(const Setting& setting);

}  // namespace ocelli::rtp
