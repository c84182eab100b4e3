#include "pipeline/simulator/simulator.h"

#include <fmt/core.h>
#include <pthread.h>

#include <cmath>
#include <deque>

#include "pipeline/simulator/listener.h"
#include "pipeline/simulator/pacer.h"
#include "vision/cpu_time.h"
#include "vision/error.h"
#include "vision/host.h"

namespace ocelli {
namespace {

double writes_per_second(const Timeline& clip) {
  constexpr double bytes_worth_a_write = 16e3;
  double writes = 0;
  for (std::int64_t slot = 0; clip.due(slot) < clip.length(); ++slot) {
    writes += 1 + static_cast<double>(clip.unit(slot).bytes.size()) / bytes_worth_a_write;
  }
  return writes / Seconds(clip.length()).count();
}

// Every pacer wakes for its own rounds, so there are only as many as keeps each under half a core.
int pacers_for(const SimulatedCameras& served, int cameras) {
  constexpr double writes_per_pacer = 8000;  // a second
  const double writes =
      writes_per_second(served.clip.timeline) + (served.main ? writes_per_second(served.main->timeline) : 0);
  const double pacers = std::ceil(cameras * writes / writes_per_pacer);
  return static_cast<int>(std::clamp<double>(pacers, 1, std::min(cameras, host_threads())));
}

Seconds thread_cpu_time(pthread_t thread) {
  clockid_t clock{};
  pthread_getcpuclockid(thread, &clock);
  return cpu_time_of(clock);
}

}  // namespace

// gst-rtsp-server would run a pipeline and four threads for each camera, which cost as much as capturing it.
class Simulator::Impl {
 public:
  Impl(std::vector<AccessUnit> clip, const SimulatorOptions& options, std::optional<MainClip> main)
      : listener_(listen_on(options.listen)),
        address_(local_address(listener_.get())),
        cameras_{packetize(std::move(clip)), {}, Lateness(options.window)} {
    if (main) {
      const MediaTime loop = cameras_.clip.timeline.length();
      cameras_.main = packetize(std::move(main->units), loop);
      cameras_.main_start = main->start % loop;
    }
    const Instant now = std::chrono::steady_clock::now();
    for (int i = 0; i < options.cameras; ++i) {
      cameras_.origins.push_back(now - cameras_.clip.timeline.start_of_camera(i, options.cameras));
    }
    for (int i = pacers_for(cameras_, options.cameras); i > 0; --i) pacers_.emplace_back();
    thread_ = std::jthread([this](const std::stop_token& stop) { accept_clients(stop); });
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
  void accept_clients(const std::stop_token& stop) {
    pthread_setname_np(pthread_self(), "simulator");
    const gst::Owner<GCancellable> stopping(g_cancellable_new());
    const std::stop_callback wake(stop, [&] { g_cancellable_cancel(stopping.get()); });
    for (std::size_t accepted = 0;
         g_socket_condition_wait(listener_.get(), G_IO_IN, stopping.get(), nullptr);) {
      if (gst::Owner<GSocket> connection{g_socket_accept(listener_.get(), nullptr, nullptr)}) {
        pacers_[accepted++ % pacers_.size()].add(
            std::make_unique<RtspSession>(std::move(connection), cameras_));
      } else {
        std::this_thread::sleep_for(std::chrono::milliseconds(10));  // descriptors may have run out
      }
    }
  }

  const gst::Owner<GSocket> listener_;
  const LocalAddress address_;
  SimulatedCameras cameras_;
  std::deque<Pacer> pacers_;
  std::jthread thread_;
};

Simulator::Simulator(std::vector<AccessUnit> clip, const SimulatorOptions& options,
                     std::optional<MainClip> main) {
  if (options.cameras < 1 || options.cameras > max_simulated_cameras) {
    throw Error(ErrorCode::invalid_argument,
                fmt::format("the number of cameras must be from 1 to {}", max_simulated_cameras));
  }
  impl_ = std::make_unique<Impl>(std::move(clip), options, std::move(main));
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
