// The rarer encodings, which are left to GStreamer's elements. Those run on the caller's thread.
#include <absl/strings/ascii.h>

#include <cstdlib>
#include <utility>

#include "pipeline/capture/live_graph.h"
#include "pipeline/capture/rtp/depacketizer.h"

namespace ocelli::rtp {
namespace {

constexpr int payload_type = 96;
constexpr int clock_rate = 90000;

const Failure unusable{CameraState::offline, "the camera's stream cannot be used"};

class GraphDepacketizer : public Depacketizer {
 protected:
  GraphDepacketizer(const char* element, ConnectionListener& listener)
      : listener_(listener),
        live_(listener, gst::AccessUnitOutlet::Timing::presentation,
              [](const gst::Fault&) { return unusable; }),
        element_(live_.graph().add(element)),
        inlet_(element_) {}

  void start(const gst::Owner<GstCaps>& caps) {
    live_.start();
    if (!inlet_.set_caps(caps.get())) listener_.on_failure(unusable);
  }

  void feed(Bytes header, const Packet& packet) {
    if (!live_.has_room_for(header.size() + packet.payload.size())) return;
    gst::Owner<GstBuffer> buffer(
        gst_buffer_new_allocate(nullptr, header.size() + packet.payload.size(), nullptr));
    if (!header.empty()) gst_buffer_fill(buffer.get(), 0, header.data(), header.size());
    gst_buffer_fill(buffer.get(), header.size(), packet.payload.data(), packet.payload.size());
    GST_BUFFER_PTS(buffer.get()) = gst::clock_time(packet.time);
    if (inlet_.push(std::move(buffer)) != GST_FLOW_OK) listener_.on_failure(unusable);
  }

  ConnectionListener& listener() const { return listener_; }
  LiveGraph& live() { return live_; }
  GstElement* element() const { return element_; }

 private:
  ConnectionListener& listener_;
  LiveGraph live_;
  GstElement* const element_;
  gst::Inlet inlet_;
};

// The element gets tidy packets, as of one sender that counts by one.
class Depayloader final : public GraphDepacketizer {
 public:
  Depayloader(const char* name, std::string_view encoding, const Setting& setting)
      : GraphDepacketizer(name, setting.listener) {
    live().deliver(gst::source_pad(element()).get());
    const gst::Owner<GstCaps> caps(gst_caps_new_simple(
        "application/x-rtp", "media", G_TYPE_STRING, "video", "clock-rate", G_TYPE_INT, clock_rate,
        "encoding-name", G_TYPE_STRING, absl::AsciiStrToUpper(std::string(encoding)).c_str(), nullptr));
    const std::string config(setting.format.parameter("config"));  // MPEG-4's headers
    if (!config.empty() && std::ranges::all_of(config, absl::ascii_isxdigit)) {
      gst_caps_set_simple(caps.get(), "config", G_TYPE_STRING, config.c_str(), nullptr);
    }
    start(caps);
  }

  void push(const Packet& packet) override {
    if (packet.missing > 0) ++sequence_;
    if (packet.payload.empty()) return;
    std::array<std::uint8_t, header_bytes> header{
        0x80, static_cast<std::uint8_t>((packet.marker ? 0x80 : 0) | payload_type)};
    GST_WRITE_UINT16_BE(&header[2], sequence_);
    GST_WRITE_UINT32_BE(&header[4], packet.timestamp);
    ++sequence_;
    feed(header, packet);
  }

 private:
  std::uint16_t sequence_ = 0;
};

// RFC 2250. A transport stream has its own times, and its own counters that show what a gap took.
class TransportStream final : public GraphDepacketizer {
 public:
  explicit TransportStream(const Setting& setting) : GraphDepacketizer("tsdemux", setting.listener) {
    g_object_set(element(), "ignore-pcr", TRUE,
                 nullptr);  // it may be absent, and would bend the pictures' times
    const auto added = +[](GstElement*, GstPad* pad, TransportStream* self) { self->take_if_video(pad); };
    const auto complete = +[](GstElement*, TransportStream* self) {
      if (self->video_) return;
      self->listener().on_failure({CameraState::offline,
                                   "the camera's MPEG-TS holds no video of a known codec",
                                   Cause::unsupported_codec});
    };
    const auto removed = +[](GstElement*, GstPad* pad, TransportStream* self) {
      if (pad != self->video_) return;
      self->listener().on_failure({CameraState::offline, "the camera restarted its stream"});
    };
    g_signal_connect(element(), "pad-added", G_CALLBACK(added), this);
    g_signal_connect(element(), "no-more-pads", G_CALLBACK(complete), this);
    g_signal_connect(element(), "pad-removed", G_CALLBACK(removed), this);
    start(gst::Owner<GstCaps>(gst_caps_from_string("video/mpegts,systemstream=true")));
  }
  ~TransportStream() override { g_signal_handlers_disconnect_by_data(element(), this); }

  void push(const Packet& packet) override {
    constexpr int usual_pieces = 7;  // to a packet, of which each may be a picture
    if (packet.missing > 0 || packet.restarted) {
      after_gap_ = true;
      live().expect_gap(usual_pieces * packet.missing);
    }
    for (Bytes rest = packet.payload; rest.size() >= piece_bytes; rest = rest.subspan(piece_bytes))
      follow_counter(rest, packet);
    if (!packet.payload.empty()) feed({}, packet);
  }

 private:
  static constexpr std::size_t piece_bytes = 188;

  // The demuxer passes on a picture that has lost its end. It drops one that goes on with a wrong counter.
  void follow_counter(Bytes piece, const Packet& packet) {
    const bool has_payload = piece[0] == 0x47 && (piece[3] & 0x10) != 0;
    if (!has_payload || (number_in(piece.subspan(1, 2)) & 0x1FFF) != video_id_) return;
    const int expected = std::exchange(next_counter_, (piece[3] + 1) & 0xF);
    if (!std::exchange(after_gap_, false) || (piece[3] & 0xF) == expected) return;
    const std::array<std::uint8_t, piece_bytes> wrong{0x47, static_cast<std::uint8_t>(piece[1] & 0x1F),
                                                      piece[2],
                                                      static_cast<std::uint8_t>(0x10 | (expected ^ 8))};
    feed(wrong, {.time = packet.time});
    live().expect_gap(0);
  }

  void take_if_video(GstPad* pad) {
    const gst::Owner<GstCaps> caps(gst_pad_query_caps(pad, nullptr));
    if (!gst::media_type(caps.get()).starts_with("video/") || video_) return;
    video_ = pad;
    const std::string name = GST_PAD_NAME(pad);  // it ends with the PID
    video_id_ = std::strtoul(name.c_str() + name.rfind('_') + 1, nullptr, 16);
    live().deliver(pad);
  }

  const GstPad* video_ = nullptr;
  std::optional<std::uint32_t> video_id_;
  int next_counter_ = 0;
  bool after_gap_ = false;  // since the video's latest piece
};

}  // namespace

std::unique_ptr<Depacketizer> open_depayloader(const char* element, std::string_view encoding,
                                               const Setting& setting) {
  return std::make_unique<Depayloader>(element, encoding, setting);
}

std::unique_ptr<Depacketizer> open_transport_stream(const Setting& setting) {
  return std::make_unique<TransportStream>(setting);
}

}  // namespace ocelli::rtp
