#include "pipeline/simulator/simulator.h"

#include <fmt/core.h>
#include <pthread.h>

#include "pipeline/base/cpu_time.h"
#include "pipeline/simulator/listener.h"
#include "pipeline/simulator/rtsp_session.h"
#include "vision/error.h"

namespace ocelli {
namespace {

constexpr int cameras_per_pacer = 128;  // under half a core at 1080p

Seconds thread_cpu_time(pthread_t thread) {
  clockid_t clock{};
  pthread_getcpuclockid(thread, &clock);
  return cpu_time_of(clock);
}

}  // namespace

// gst-rtsp-server would run a pipeline and four threads for each camera, which cost as much as capturing it.
class Simulator::Impl {
 public:
  Impl(std::vector<AccessUnit> clip, const SimulatorOptions& options)
      : listener_(listen_on(options.listen)),
        address_(local_address(listener_.get())),
        cameras_{packetize(std::move(clip)), {}, Lateness(options.window)},
        pacers_(ceil_div(options.cameras, cameras_per_pacer)) {
    const Instant now = std::chrono::steady_clock::now();
    for (int i = 0; i < options.cameras; ++i) {
      cameras_.origins.push_back(now - cameras_.clip.timeline.start_of_camera(i, options.cameras));
    }
    thread_ = std::jthread([this](const std::stop_token& stop) { serve(stop); });
  }

  const LocalAddress& address() const { return address_; }

  SimulatorStatus status() const {
    SimulatorStatus status = cameras_.lateness.status(std::chrono::steady_clock::now());
    for (const Pacer& pacer : pacers_) status.playing += pacer.feeds();
    return status;
  }

  Seconds cpu_time() {
    Seconds sum = thread_cpu_time(thread_.native_handle());
    for (Pacer& pacer : pacers_) sum += thread_cpu_time(pacer.thread());
    return sum;
  }

 private:
  void serve(const std::stop_token& stop) {
    const auto accept = +[](GSocket*, GIOCondition, Impl* self) -> gboolean {
      self->accept_clients();
      return G_SOURCE_CONTINUE;
    };
    GSource* arrivals = g_socket_create_source(listener_.get(), G_IO_IN, nullptr);
    g_source_set_callback(arrivals, G_SOURCE_FUNC(accept), this, nullptr);
    g_source_attach(arrivals, context_.get());
    g_source_unref(arrivals);

    const std::stop_callback wake(stop, [this] { g_main_context_wakeup(context_.get()); });
    while (!stop.stop_requested()) {
      g_main_context_iteration(context_.get(), TRUE);
      std::erase_if(sessions_, [](const auto& session) {
        if (session->over()) session->close();
        return session->over();
      });
      // A round costs time for every client, so requests are left to gather.
      std::this_thread::sleep_for(std::chrono::microseconds(10) * sessions_.size());
    }
  }

  void accept_clients() {
    GstRTSPConnection* connection = nullptr;
    while (gst_rtsp_connection_accept(listener_.get(), &connection, nullptr) == GST_RTSP_OK) {
      Pacer& pacer = pacers_[accepted_++ % pacers_.size()];
      sessions_.push_back(std::make_shared<RtspSession>(connection, context_.get(), cameras_, pacer));
    }
  }

  const gst::Owner<GSocket> listener_;
  const LocalAddress address_;
  const gst::Owner<GMainContext> context_{g_main_context_new()};
  SimulatedCameras cameras_;
  std::vector<Pacer> pacers_;
  // Of the serving thread.
  std::vector<std::shared_ptr<RtspSession>> sessions_;
  std::size_t accepted_ = 0;
  std::jthread thread_;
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
  return impl_->address().port;
}

std::string Simulator::uri(int camera) const {
  return fmt::format("rtsp://{}:{}/cam{}", impl_->address().host, port(), camera);
}

SimulatorStatus Simulator::status() const {
  return impl_->status();
}

Seconds Simulator::cpu_time() const {
  return impl_->cpu_time();
}

}  // namespace ocelli
