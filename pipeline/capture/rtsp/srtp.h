#pragma once

#include <vector>

#include "pipeline/capture/rtsp/packet.h"
#include "pipeline/capture/rtsp/srtp_key.h"
#include "pipeline/media/gst/graph.h"
#include "pipeline/media/gst/pads.h"

namespace ocelli::rtsp {

// Decrypts a camera's RTP and encrypts our RTCP (RFC 3711), on the caller's thread. One thread at a time.
class Srtp {
 public:
  // Throws `unsupported` for a missing GStreamer element.
  Srtp(SrtpKey cameras, const SrtpKey& ours);

  // Each result lasts until the next call. It is empty for a packet that is forged or replayed.
  Packet decrypt(Packet rtp) { return pass(rtp_.get(), rtp); }
  Packet encrypt(Packet rtcp) { return pass(rtcp_.get(), rtcp); }

 private:
  gst::Outlet::Handlers keep_result();
  GstCaps* key_for(std::uint32_t ssrc);
  Packet pass(GstPad* inlet, Packet packet);

  const SrtpKey key_;
  int senders_ = 0;
  std::vector<std::uint8_t> result_;
  gst::Outlet decrypted_{"ANY", keep_result()};
  gst::Outlet encrypted_{"ANY", keep_result()};
  gst::Graph graph_;
  gst::Owner<GstPad> rtp_;
  gst::Owner<GstPad> rtcp_;
};

}  // namespace ocelli::rtsp
