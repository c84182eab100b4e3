#include <atomic>
#include <condition_variable>
#include <string_view>
#include <thread>
#include <utility>

#include "pipeline/capture/failures.h"
#include "pipeline/capture/live_graph.h"
#include "pipeline/capture/rtp_track.h"
#include "pipeline/capture/rtsp_login.h"
#include "pipeline/capture/rtsp_repairs.h"
#include "pipeline/capture/rtsp_replies.h"
#include "pipeline/capture/rtsp_socket.h"
#include "pipeline/media/codec_traits.h"
#include "vision/error.h"

namespace ocelli {
namespace {

// How long a missing packet is waited for. Packets in order are never held.
constexpr unsigned udp_reordering_ms = 100;
// For the camera to take a TEARDOWN, before the socket is cut.
constexpr std::chrono::seconds closing_time{1};

const Failure unusable{CameraState::offline, "the camera's stream cannot be used"};

bool offers_get_parameter(GstRTSPMessage* reply) {
  char* methods = nullptr;
  for (int i = 0; gst_rtsp_message_get_header(reply, GST_RTSP_HDR_PUBLIC, &methods, i) == GST_RTSP_OK; ++i) {
    if (std::string_view(methods).find("GET_PARAMETER") != std::string_view::npos) return true;
  }
  return false;
}

std::optional<std::string> take_header(GstRTSPMessage* message, GstRTSPHeaderField field) {
  char* text = nullptr;
  if (gst_rtsp_message_get_header(message, field, &text, 0) != GST_RTSP_OK) return std::nullopt;
  std::string value = text;
  gst_rtsp_message_remove_header(message, field, -1);
  return value;
}

void repair(GstRTSPMessage* reply, const std::string& requested) {
  if (const auto transport = take_header(reply, GST_RTSP_HDR_TRANSPORT)) {
    gst_rtsp_message_add_header(reply, GST_RTSP_HDR_TRANSPORT, confined_transport(*transport).c_str());
  }
  guint8* body = nullptr;
  guint size = 0;
  gst_rtsp_message_get_body(reply, &body, &size);
  if (size == 0) return;
  char* base = nullptr;
  gst_rtsp_message_get_header(reply, GST_RTSP_HDR_CONTENT_BASE, &base, 0);
  const std::string text =
      with_whole_controls({reinterpret_cast<const char*>(body), size}, base ? base : requested);
  gst_rtsp_message_set_body(reply, reinterpret_cast<const guint8*>(text.c_str()), text.size() + 1);
}

TrackDescription track_of(const GstCaps* caps) {
  const GstStructure* fields = gst_caps_get_structure(caps, 0);
  TrackDescription track;
  RtpFormat& format = track.formats.emplace_back();
  gst_structure_get_int(fields, "payload", &format.payload_type);
  gst_structure_get_int(fields, "clock-rate", &format.clock_rate);
  for (int i = 0; i < gst_structure_n_fields(fields); ++i) {
    const std::string name = gst_structure_nth_field_name(fields, i);
    const char* value = gst_structure_get_string(fields, name.c_str());
    if (!value) continue;
    if (name == "encoding-name") format.encoding = value;
    format.parameters += name + '=' + value + ';';
    track.attributes[name.starts_with("a-") ? name.substr(2) : name] = value;
  }
  return track;
}

class RtspConnection final : public Connection {
 public:
  RtspConnection(const Source& source, const CaptureOptions& options, ConnectionListener& listener)
      : listener_(listener),
        udp_(source.transport == RtspTransport::udp),
        socket_(std::make_shared<RtspSocket>(source, options)),
        login_(source.user, source.password),
        live_(listener, gst::AccessUnitOutlet::Timing::presentation,
              [this](const gst::Fault& fault) { return explain(fault); }),
        rtsp_(live_.graph().add("rtspsrc")) {
    const bool udp = source.transport == RtspTransport::udp;
    gst_util_set_object_arg(G_OBJECT(rtsp_), "protocols", udp ? "udp" : "tcp");
    gst_util_set_object_arg(G_OBJECT(rtsp_), "buffer-mode", "none");  // keeps the camera's own timestamps
    // rtspsrc repeats a refused request only if it has credentials. These are never sent: see hear_reply().
    g_object_set(rtsp_, "location", source.uri.c_str(), "user-id", "-", "user-pw", "-", "user-agent",
                 "Ocelli", "latency", udp_reordering_ms, "do-retransmission", FALSE, "timeout", guint64{0},
                 "tcp-timeout", static_cast<guint64>(network_timeout(options).count() * 1e6), nullptr);

    const auto request = +[](GstElement*, GstRTSPMessage* message, RtspConnection* self) -> gboolean {
      return self->prepare_request(message);
    };
    const auto select = +[](GstElement*, guint, GstCaps* caps, RtspConnection* self) -> gboolean {
      return self->select_track(caps);
    };
    // rtspsrc announces each connect on the thread that is about to make it.
    const auto progress =
        +[](GstBus*, GstMessage*, RtspConnection* self) { self->socket_->watch_this_thread(); };
    const gst::Owner<GstBus> bus(gst_element_get_bus(GST_ELEMENT_PARENT(rtsp_)));
    g_signal_connect(bus.get(), "sync-message::progress", G_CALLBACK(progress), this);
    g_signal_connect(rtsp_, "before-send", G_CALLBACK(request), this);
    g_signal_connect(rtsp_, "select-stream", G_CALLBACK(select), this);
    g_signal_connect(rtsp_, "pad-added", G_CALLBACK(tap), this);
    if (!udp) g_signal_connect(rtsp_, "new-manager", G_CALLBACK(tap_manager), this);
    live_.start();
  }

  // rtspsrc would wait for the rest of a packet for as long as its timeout, several times over.
  ~RtspConnection() override {
    const std::jthread deadline([this](const std::stop_token& stopped) {
      std::mutex mutex;
      std::unique_lock lock(mutex);
      std::condition_variable_any().wait_for(lock, stopped, closing_time, [] { return false; });
      if (!stopped.stop_requested()) socket_->cut();
    });
    live_.graph().stop();
  }

  // rtspsrc sends none of its own while data flows over TCP.
  void keep_alive() override {
    if (!playing_ || awaiting_reply_.exchange(true)) return;
    GstPromise* promise = gst_promise_new();
    gboolean queued = FALSE;
    g_signal_emit_by_name(rtsp_, "get-parameter", "-", nullptr, promise, &queued);
    gst_promise_unref(promise);
    if (!queued) awaiting_reply_ = false;
  }

 private:
  // A request that is held back counts as answered to rtspsrc, which goes on to the next.
  bool abandon(const Failure& failure) {
    abandoned_ = true;
    listener_.on_failure(failure);
    return false;
  }

  bool prepare_request(GstRTSPMessage* request) {
    if (abandoned_) return false;
    GstRTSPMethod& method = request->type_data.request.method;
    if (method == GST_RTSP_PAUSE) return false;  // it only ever precedes TEARDOWN, and would crowd that out
    const bool keep_alive = method == GST_RTSP_GET_PARAMETER;
    if (keep_alive) {
      // The signal insists on a parameter, which cameras refuse.
      gst_rtsp_message_take_body(request, nullptr, 0);
      gst_rtsp_message_remove_header(request, GST_RTSP_HDR_CONTENT_TYPE, -1);
      if (!takes_get_parameter_) method = GST_RTSP_OPTIONS;
    }
    socket_->watch_this_thread();  // it connects again if the camera has hung up
    if (!socket_->vetted()) return abandon(socket_->failure());
    if (login_.challenged() && !std::exchange(logged_in_, true) && !listener_.may_log_in()) {
      return abandon(failures::closed);
    }
    connected_ = true;
    login_.sign(request);
    on_next_reply(
        [this, keep_alive, uri = std::string(request->type_data.request.uri)](GstRTSPMessage* reply) {
          repair(reply, uri);
          hear_reply(reply, keep_alive);
        });
    return true;
  }

  void hear_reply(GstRTSPMessage* reply, bool to_keep_alive) {
    awaiting_reply_ = false;
    if (gst_rtsp_message_get_header(reply, GST_RTSP_HDR_PUBLIC, nullptr, 0) == GST_RTSP_OK) {
      takes_get_parameter_ = offers_get_parameter(reply);
      // Or rtspsrc would not make the request that becomes our OPTIONS.
      gst_rtsp_message_add_header(reply, GST_RTSP_HDR_PUBLIC, "GET_PARAMETER");
    }
    if (char* transport = nullptr;
        gst_rtsp_message_get_header(reply, GST_RTSP_HDR_TRANSPORT, &transport, 0) == GST_RTSP_OK) {
      encrypted_ = std::string_view(transport).starts_with("RTP/SAVP");
    }
    const bool retry = login_.should_retry(reply);
    gst_rtsp_message_remove_header(reply, GST_RTSP_HDR_WWW_AUTHENTICATE, -1);
    // A challenge with no nonce makes rtspsrc send the request again, and leaves the signing to us.
    if (retry) gst_rtsp_message_add_header(reply, GST_RTSP_HDR_WWW_AUTHENTICATE, "Digest realm=\"-\"");

    const GstRTSPStatusCode status = reply->type_data.response.code;
    const auto location = take_header(reply, GST_RTSP_HDR_LOCATION);  // or rtspsrc would follow it
    if (location && failures::is_redirect(status) && !to_keep_alive) listener_.on_redirect(*location);
    if (status == GST_RTSP_STS_UNAUTHORIZED) {
      if (!retry) listener_.on_failure(failures::of_status(status, login_.has_credentials()));
    } else if (to_keep_alive) {
      reply->type_data.response.code = GST_RTSP_STS_OK;  // a refusal harms nothing
    } else {
      // Not yet a failure: rtspsrc tries a refused SETUP again in other forms.
      refusal_ = status >= GST_RTSP_STS_MULTIPLE_CHOICES ? status : 0;
      listener_.on_progress();
    }
  }

  bool select_track(const GstCaps* description) {
    described_ = true;
    if (has_video_ || !RtpTrack::takes(track_of(description))) return false;
    const std::lock_guard lock(track_mutex_);
    track_.emplace(track_of(description), udp_ ? RtpTrack::Delivery::lossy : RtpTrack::Delivery::reliable,
                   listener_);
    has_video_ = true;
    return true;
  }

  // UDP needs rtspsrc's jitter buffer to put packets in order, and SRTP its decryption. Plain TCP is tapped
  // ahead of both, which saves two threads and most of a camera's CPU time.
  static void tap_manager(GstElement*, GstElement* manager, RtspConnection* self) {
    if (self->encrypted_) return;
    const auto added = +[](GstElement*, GstPad* pad, RtspConnection* connection) {
      if (std::string_view(GST_PAD_NAME(pad)).starts_with("recv_rtp_sink")) tap(nullptr, pad, connection);
    };
    g_signal_connect(manager, "pad-added", G_CALLBACK(added), self);
  }

  static void tap(GstElement*, GstPad* pad, RtspConnection* self) {
    // A second pad is the same track from a restarted sender, on another thread.
    if (self->tapped_.exchange(true))
      return self->listener_.on_failure({CameraState::offline, "the camera restarted its stream"});
    const auto packet = [](GstPad*, GstPadProbeInfo* info, gpointer data) {
      static_cast<RtspConnection*>(data)->take(gst::Owner<GstBuffer>(GST_PAD_PROBE_INFO_BUFFER(info)));
      return GST_PAD_PROBE_HANDLED;
    };
    const auto event = [](GstPad*, GstPadProbeInfo* info, gpointer data) {
      if (GST_EVENT_TYPE(GST_PAD_PROBE_INFO_EVENT(info)) != GST_EVENT_EOS) return GST_PAD_PROBE_OK;
      static_cast<RtspConnection*>(data)->listener_.on_failure(failures::closed);
      return GST_PAD_PROBE_DROP;
    };
    gst_pad_add_probe(pad, GST_PAD_PROBE_TYPE_BUFFER, packet, self, nullptr);
    gst_pad_add_probe(pad, GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM, event, self, nullptr);
  }

  void take(gst::Owner<GstBuffer> packet) {
    playing_ = true;
    GstMapInfo map{};
    gst_buffer_map(packet.get(), &map, GST_MAP_READ);
    const std::lock_guard lock(track_mutex_);
    heard_ = Instant::clock::now();
    track_->push({map.data, map.size}, heard_);
    gst_buffer_unmap(packet.get(), &map);
  }

  void time_silence(const std::stop_token& stop) {
    constexpr std::chrono::milliseconds silence{250};
    std::unique_lock lock(track_mutex_);
    std::condition_variable_any sleep;
    while (!sleep.wait_for(lock, stop, silence, [&] { return stop.stop_requested(); })) {
      if (track_ && Instant::clock::now() - heard_ >= silence) track_->quiet();
    }
  }

  Failure explain(const gst::Fault& fault) const {
    if (!connected_) return socket_->failure();
    if (refusal_ != 0) return failures::of_status(refusal_, login_.has_credentials());
    if (described_ && !has_video_)
      return {CameraState::offline, "the camera offers no " + codec_titles("or") + " video",
              Cause::unsupported_codec};
    if (fault.debug.find("Timeout") != std::string::npos)
      return {CameraState::stalled, "the camera does not answer", Cause::timed_out};
    if (fault.is(GST_RESOURCE_ERROR_READ) || fault.is(GST_RESOURCE_ERROR_WRITE)) {
      const bool garbled = fault.debug.find("Parse error") != std::string::npos;
      return garbled ? Failure{CameraState::offline, "the reply is not RTSP"} : failures::closed;
    }
    return unusable;
  }

  ConnectionListener& listener_;
  const bool udp_;
  const std::shared_ptr<RtspSocket> socket_;
  // Of rtspsrc's thread.
  RtspLogin login_;
  bool logged_in_ = false;
  bool abandoned_ = false;
  bool encrypted_ = false;
  bool takes_get_parameter_ = false;

  std::mutex track_mutex_;
  std::optional<RtpTrack> track_;
  Instant heard_;
  std::jthread quiet_timer_{[this](const std::stop_token& stop) { time_silence(stop); }};

  std::atomic<bool> connected_ = false;
  std::atomic<unsigned> refusal_ = 0;  // the latest reply's status
  std::atomic<bool> described_ = false;
  std::atomic<bool> has_video_ = false;
  std::atomic<bool> tapped_ = false;
  std::atomic<bool> playing_ = false;
  std::atomic<bool> awaiting_reply_ = false;

  LiveGraph live_;  // after all that its threads use
  GstElement* const rtsp_;
};

}  // namespace

std::unique_ptr<Connection> connect_rtsp(const Source& source, const CaptureOptions& options,
                                         ConnectionListener& listener) {
  register_reply_extension();
  return std::make_unique<RtspConnection>(source, options, listener);
}

}  // namespace ocelli
