#include "service/node/node.h"

#include <spdlog/spdlog.h>

#include <condition_variable>

#include "pipeline/resources/machine.h"
#include "pipeline/scene/view/view_memory.h"
#include "service/model/convert.h"
#include "service/node/duplicates.h"
#include "service/node/heap.h"

namespace ocelli {
namespace {

using namespace std::chrono_literals;

constexpr auto picture_patience = 15s;
constexpr auto acceptance_patience = 5s;
constexpr auto observe_interval = 1s;

Stations stations_of(std::span<const ChosenDevice> devices, CapacityOptions capacity,
                     const Outlets& outlets) {
  capacity.host = std::make_shared<SharedHost>();
  Stations stations;
  for (const auto& device : devices) {
    auto station = std::make_unique<Station>(device, stations, capacity, outlets);
    stations.push_back(std::move(station));
  }
  return stations;
}

// What an estimator reads of the engines that share its hardware.
void add_load(EngineStatus& total, const EngineStatus& more) {
  total.cameras += more.cameras;
  total.streaming += more.streaming;
  total.real_time_cameras += more.real_time_cameras;
  total.parked += more.parked;
  total.shed_cameras += more.shed_cameras;
  if (!total.exhausted) total.exhausted = more.exhausted;
  if (more.real_time.verdict == Verdict::behind) total.real_time = more.real_time;
  total.batches += more.batches;
  total.frames += more.frames;
  total.timings.busy += more.timings.busy;
}

void log_verdict(const Station& station, const RealTimeStatus& now, Verdict& before) {
  if (now.verdict == Verdict::behind && before != Verdict::behind) {
    spdlog::warn("{} is not real time: {}", station.id(), now.reason);
  } else if (now.verdict == Verdict::real_time && before == Verdict::behind) {
    spdlog::info("{} is real time again", station.id());
  }
  before = now.verdict;
}

}  // namespace

Node::Node(std::span<const ChosenDevice> devices, CameraStore& store, EventLog& log,
           const NodeOptions& options)
    : worker_(options.worker),
      store_(store),
      log_(log),
      evidence_(options.evidence, log.newest()),
      views_(options.views),
      stations_(stations_of(devices, options.capacity, {log, feed_, options.on_failure})),
      dispatcher_(stations_, options.admission),
      registry_(store, views_, stations_, dispatcher_,
                {options.media_root, options.secrets, options.engine.capture.networks}) {
  EngineOptions engine = options.engine;
  engine.gate = [this](const StreamRequest& request) { return dispatcher_.admit(request); };
  try {
    for (const auto& station : stations_) station->start(engine);
    recorder_.emplace(*this, evidence_);
    const auto drained = store.drained_devices();
    for (int place = 0; place < std::ssize(stations_); ++place) {
      if (!drained.contains(stations_[place]->id())) continue;
      dispatcher_.drain(place);
      spdlog::info("{} is still draining", stations_[place]->id());
    }
    registry_.start(options.listed);
  } catch (...) {
    stop();  // the engines must not outlive their gate
    throw;
  }
  observer_ = std::jthread([this](const std::stop_token& stop) { observe_until(stop); });
}

Node::~Node() {
  stop();
}

void Node::stop() {
  if (stopping_.exchange(true)) return;
  observer_ = {};
  recorder_.reset();
  const std::unique_lock lock(engine_mutex_);
  dispatcher_.close();
  try {
    registry_.save_pending();
  } catch (const Error& error) {
    spdlog::warn("the cameras' latest profiles were not stored: {}", error.what());
  }
  {
    // Side by side, so that one device's decoders do not keep another's events open.
    std::vector<std::jthread> stopping;
    stopping.reserve(stations_.size());
    for (const auto& station : stations_) stopping.emplace_back([&station] { station->stop(); });
  }
  log_.flush();
  views_.save_all();
}

void Node::add_histograms(Scrape& scrape) const {
  for (const auto& station : stations_) station->histograms().add_to(scrape, station->id());
}

std::shared_lock<std::shared_mutex> Node::while_running() {
  // Checked before locking too, so that a stream of new calls cannot keep stop() waiting.
  std::shared_lock lock(engine_mutex_, std::defer_lock);
  if (!stopping_) lock.lock();
  if (stopping_) throw Error(ErrorCode::unavailable, "the service is stopping");
  return lock;
}

std::shared_lock<std::shared_mutex> Node::while_changing() {
  if (!worker_) return while_running();
  throw Error(ErrorCode::failed_precondition,
              "this is a worker of a fleet, whose cameras are Camera resources; make the change through the "
              "controller, or with kubectl");
}

Machine Node::machine() const {
  return stations_.front()->estimator().machine();
}

void Node::reload(const ConfiguredCameras& listed) {
  const auto running = while_running();
  registry_.reload(listed);
}

void Node::assign(const v1::Camera& camera, const std::string& identity) {
  const auto running = while_running();
  registry_.assign(camera, identity);
}

void Node::release(const std::string& id, const std::string& reason) {
  const auto running = while_running();
  registry_.release(id, reason);
}

v1::Camera Node::camera(const std::string& id) {
  const auto running = while_running();
  return registry_.get(id);
}

CameraPage Node::cameras(const std::string& after_id, int limit) {
  const auto running = while_running();
  return registry_.list(after_id, limit);
}

v1::Camera Node::create(const v1::Camera& camera, Change change) {
  const auto running = while_changing();
  return registry_.create(camera, change);
}

v1::Camera Node::update(const std::string& id, const std::string& etag, const CameraEdit& edit,
                        Change change) {
  const auto running = while_changing();
  return registry_.update(id, etag, edit, change);
}

v1::Camera Node::move(const std::string& id, const std::string& device, Change change) {
  const auto running = while_changing();
  return registry_.move(id, device, change);
}

void Node::remove(const std::string& id, const std::string& etag, Change change) {
  const auto running = while_changing();
  registry_.remove(id, etag, change);
}

std::future<FrameReport> Node::next_frame(const std::string& id, PictureRequest pictures) {
  const auto running = while_running();
  return registry_.snapshot(id, pictures);
}

std::vector<AccessUnit> Node::history(const std::string& id) {
  const auto running = while_running();
  return registry_.history(id);
}

FrameReport Node::snapshot(const std::string& id, PictureRequest pictures) {
  auto future = next_frame(id, pictures);
  if (future.wait_for(picture_patience) != std::future_status::ready) {
    throw Error(ErrorCode::unavailable,
                fmt::format("no frame of camera {} was analysed within {} s", id, picture_patience.count()));
  }
  return future.get();
}

Activity Node::activity(const std::string& id) {
  const v1::Camera known = camera(id);
  return views_.of(id, known.uri())->activity(to_settings(known.analysis()));
}

void Node::accept_view(const std::string& id) {
  const v1::Camera known = camera(id);
  const auto view = views_.of(id, known.uri());
  view->accept_view();
  views_.save_due(std::chrono::steady_clock::now());
  // So that the caller sees the tamper event ended.
  if (known.state() == v1::Camera::STREAMING || known.state() == v1::Camera::FROZEN) {
    view->await_acceptance(acceptance_patience);
  }
}

v1::FindDuplicateCamerasResponse Node::duplicates(double min_correlation) {
  auto running = while_running();
  PendingThumbnails thumbnails;
  for (const auto& station : stations_) request_thumbnails(station->engine(), thumbnails);
  running.unlock();
  return find_duplicates(std::move(thumbnails), stations_.front()->device(), min_correlation,
                         picture_patience);
}

std::vector<v1::Device> Node::devices() {
  const auto running = while_running();
  std::vector<v1::Device> devices;
  for (const auto& station : stations_) {
    const auto place = static_cast<int>(devices.size());
    auto& device =
        devices.emplace_back(to_message(station->id(), station->device(), station->engine().status()));
    device.set_alias(station->alias());
    device.set_draining(dispatcher_.draining(place));
    if (station->hardware() != place)
      device.set_shares_hardware_with(stations_.at(station->hardware())->id());
  }
  return devices;
}

v1::Capacity Node::capacity(const std::string& device_id, const Workload& wanted) {
  const auto running = while_running();
  const Station& station = *stations_.at(find_station(stations_, device_id));
  auto capacity = to_message(station.estimator().report(dispatcher_.running(station.hardware()), wanted));
  capacity.set_profile(to_string(wanted.stream));
  return capacity;
}

std::string Node::resolve_device(const std::string& device) {
  return stations_.at(find_station(stations_, device))->id();
}

v1::DrainDeviceResponse Node::drain(const std::string& device_id) {
  const auto running = while_changing();
  const int place = find_station(stations_, device_id);
  store_.set_drained(stations_.at(place)->id(), true);
  const Drained drained = dispatcher_.drain(place);
  spdlog::info("{} is draining; cameras moved: {}, remaining: {}", device_id, drained.moved.size(),
               drained.remaining.size());
  v1::DrainDeviceResponse response;
  for (const auto& id : drained.moved) response.add_moved_cameras(id);
  for (const auto& id : drained.remaining) response.add_remaining_cameras(id);
  return response;
}

void Node::undrain(const std::string& device_id) {
  const auto running = while_changing();
  const int place = find_station(stations_, device_id);
  store_.set_drained(stations_.at(place)->id(), false);
  dispatcher_.undrain(place);
  spdlog::info("{} takes cameras", device_id);
}

void Node::observe(std::vector<Verdict>& verdicts) {
  std::map<int, EngineStatus> by_hardware;
  for (std::size_t i = 0; i < stations_.size(); ++i) {
    const Station& station = *stations_[i];
    const auto status = station.engine().status();
    log_verdict(station, status.real_time, verdicts[i]);
    if (const auto [total, first] = by_hardware.try_emplace(station.hardware(), status); !first) {
      add_load(total->second, status);
    }
  }
  for (const auto& [hardware, status] : by_hardware) {
    stations_.at(hardware)->estimator().observe(status, dispatcher_.running(hardware));
  }
  views_.save_due(std::chrono::steady_clock::now());
  dispatcher_.review(std::chrono::steady_clock::now());
  registry_.save_pending();
}

void Node::observe_until(const std::stop_token& stop) {
  std::mutex mutex;
  std::condition_variable_any never;
  std::unique_lock lock(mutex);
  std::vector verdicts(stations_.size(), Verdict::unknown);
  HeapTrimmer heap;
  while (!stop.stop_requested()) {
    try {
      observe(verdicts);
    } catch (const std::exception& error) {
      spdlog::debug("capacity and placement were not brought up to date: {}", error.what());
    }
    std::uint64_t changes = 0;
    for (const auto& station : stations_) changes += station->state_changes();
    heap.trim(changes);
    never.wait_for(lock, stop, observe_interval, [] { return false; });
  }
}

}  // namespace ocelli
