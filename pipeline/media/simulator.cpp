#include "pipeline/media/simulator.h"

#include <fmt/core.h>

#include <atomic>

#include "pipeline/media/gst/graph.h"
#include "pipeline/media/simulator/pacer.h"
#include "pipeline/media/simulator/rtsp_server.h"
#include "vision/error.h"

namespace ocelli {
namespace {

constexpr int cameras_per_pacer = 256;
constexpr const char* playback_key = "ocelli-playback";

// What the server's threads know of a camera.
struct Camera {
  std::shared_ptr<const Timeline> timeline;
  Instant origin;
  std::shared_ptr<Lateness> lateness;
  std::weak_ptr<Pacer> pacer;
};

// Kept by a camera's media, which lives from its first client's DESCRIBE until its last client leaves.
struct Playback {
  std::shared_ptr<Feed> feed;
  std::weak_ptr<Pacer> pacer;
  std::atomic<bool> started = false;
};

const char* payloader_for(Codec codec) {
  if (codec == Codec::other)
    throw Error(ErrorCode::invalid_argument, "a simulated camera sends H.264, H.265 or MJPEG");
  if (codec == Codec::mjpeg) return "rtpjpegpay";
  return codec == Codec::h264 ? "rtph264pay" : "rtph265pay";
}

void prepare_playback(GstRTSPMediaFactory*, GstRTSPMedia* media, const Camera* camera) {
  gst_rtsp_media_set_rate_control(media, FALSE);  // the pacer keeps time
  const gst::Owner<GstElement> bin(gst_rtsp_media_get_element(media));
  gst::Owner<GstElement> source(gst_bin_get_by_name(GST_BIN(bin.get()), "feed"));
  auto feed = std::make_shared<Feed>(std::move(source), camera->timeline, camera->origin, camera->lateness);
  g_object_set_data_full(G_OBJECT(media), playback_key, new Playback{std::move(feed), camera->pacer},
                         [](gpointer playback) { delete static_cast<Playback*>(playback); });
}

void start_playback(GstRTSPClient*, GstRTSPContext* request, gpointer) {
  auto* playback = static_cast<Playback*>(g_object_get_data(G_OBJECT(request->media), playback_key));
  const auto pacer = playback->pacer.lock();
  if (pacer && !playback->started.exchange(true)) pacer->add(playback->feed);
}

void greet(GstRTSPServer*, GstRTSPClient* client, gpointer) {
  g_signal_connect(client, "play-request", G_CALLBACK(start_playback), nullptr);
}

gst::Owner<GstRTSPMediaFactory> factory_for(Camera camera, Codec codec) {
  gst::Owner<GstRTSPMediaFactory> factory(gst_rtsp_media_factory_new());
  const std::string launch = fmt::format("( appsrc name=feed ! {} name=pay0 )", payloader_for(codec));
  gst_rtsp_media_factory_set_launch(factory.get(), launch.c_str());
  gst_rtsp_media_factory_set_shared(factory.get(), TRUE);
  gst_rtsp_media_factory_set_protocols(
      factory.get(), static_cast<GstRTSPLowerTrans>(GST_RTSP_LOWER_TRANS_TCP | GST_RTSP_LOWER_TRANS_UDP));
  // Without RTCP a camera needs two threads fewer.
  gst_rtsp_media_factory_set_enable_rtcp(factory.get(), FALSE);
  g_signal_connect_data(
      factory.get(), "media-configure", G_CALLBACK(prepare_playback), new Camera(std::move(camera)),
      [](gpointer data, GClosure*) { delete static_cast<Camera*>(data); }, GConnectFlags{});
  return factory;
}

std::string path_of(int camera) {
  return fmt::format("/cam{}", camera);
}

}  // namespace

class Simulator::Impl {
 public:
  Impl(std::vector<AccessUnit> clip, const SimulatorOptions& options)
      : lateness_(std::make_shared<Lateness>(options.window)), server_(options.listen) {
    const auto timeline = std::make_shared<const Timeline>(std::move(clip));
    const Codec codec = timeline->unit(0).format->codec;
    for (const char* element : {"appsrc", "rtpbin", payloader_for(codec)}) gst::require_element(element);

    pacers_.resize(ceil_div(options.cameras, cameras_per_pacer));
    for (auto& pacer : pacers_) pacer = std::make_shared<Pacer>();
    const Instant now = std::chrono::steady_clock::now();
    for (int i = 0; i < options.cameras; ++i) {
      const Instant origin = now - timeline->start_of_camera(i, options.cameras);
      server_.mount(path_of(i + 1),
                    factory_for({timeline, origin, lateness_, pacers_[i % pacers_.size()]}, codec));
    }
    g_signal_connect(server_.get(), "client-connected", G_CALLBACK(greet), nullptr);
    server_.start();
  }

  const RtspServer& server() const { return server_; }

  SimulatorStatus status() const {
    SimulatorStatus status = lateness_->status(std::chrono::steady_clock::now());
    for (const auto& pacer : pacers_) status.playing += pacer->feeds();
    return status;
  }

 private:
  const std::shared_ptr<Lateness> lateness_;
  RtspServer server_;
  std::vector<std::shared_ptr<Pacer>> pacers_;
};

Simulator::Simulator(std::vector<AccessUnit> clip, const SimulatorOptions& options) {
  if (options.cameras < 1 || options.cameras > max_simulated_cameras) {
    throw Error(ErrorCode::invalid_argument,
                fmt::format("the number of cameras must be from 1 to {}", max_simulated_cameras));
  }
  impl_ = std::make_unique<Impl>(std::move(clip), options);
}

Simulator::~Simulator() = default;

int Simulator::port() const {
  return impl_->server().port();
}

std::string Simulator::uri(int camera) const {
  return impl_->server().uri(path_of(camera));
}

SimulatorStatus Simulator::status() const {
  return impl_->status();
}

}  // namespace ocelli
