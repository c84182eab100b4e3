#include "service/node/node.h"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <limits>
#include <thread>

#include "pipeline/calibration/shared_host.h"
#include "pipeline/scene/view/view_memory.h"
#include "service/model/convert.h"
#include "service/outputs/metrics/exposition.h"
#include "service/store/search/search_record.h"

namespace ocelli {
namespace {

using namespace std::chrono_literals;

constexpr auto acceptance_patience = 5s;
constexpr auto main_stream_patience = 8s;
constexpr auto control_interval = 1s;

DeviceContexts contexts_of(std::span<const ChosenDevice> devices, const NodeOptions& options,
                           const DeviceOutputs& outputs) {
  CapacityOptions capacity = options.capacity;
  capacity.picture_decoders = options.evidence.decoders;
  capacity.clip_encoders = options.evidence.encoders;
  capacity.host = std::make_shared<SharedHost>();
  DeviceContexts contexts;
  for (const auto& device : devices) contexts.emplace_back(device, capacity, outputs);
  return contexts;
}

// Beside a GPU, cameras that are decoded in software give way to everything, and evidence must not go ahead
// of them.
EvidenceOptions beside(std::span<const ChosenDevice> devices, EvidenceOptions options) {
  const auto is_gpu = [](const ChosenDevice& chosen) {
    return chosen.device->info().kind == DeviceKind::cuda;
  };
  if (std::ranges::any_of(devices, is_gpu)) options.niceness = WorkerPool::idle;
  return options;
}

void log_verdict(const std::string& device, const RealTimeStatus& now, Verdict& before) {
  if (now.verdict == Verdict::behind && before != Verdict::behind) {
    spdlog::warn("{} is not real time: {}", device, now.reason);
  } else if (now.verdict == Verdict::real_time && before == Verdict::behind) {
    spdlog::info("{} is real time again", device);
  }
  before = now.verdict;
}

}  // namespace

Node::Node(std::span<const ChosenDevice> devices, CameraStore& store, EventLog& log,
           const NodeOptions& options)
    : store_(store),
      log_(log),
      evidence_(options.evidence, log.newest()),
      recorder_(log, evidence_, beside(devices, options.evidence)),
      views_(options.views),
      search_(std::make_unique<SearchRecord>(options.search)),
      devices_(contexts_of(devices, options,
                           {log, feed_, options.on_failure,
                            std::bind_front(&EvidenceRecorder::expect, &recorder_), search_.get()})),
      manager_(devices_, options.engine, options.admission),
      editor_(manager_, devices_, store, views_,
              {options.media_root, options.secrets, options.engine.capture.networks}, options.worker),
      verdicts_(devices.size(), Verdict::unknown) {
  editor_.start(options.cameras);
  control_.emplace("capacity and placement were not brought up to date", control_interval,
                   [this](const std::stop_token&) { control(); });
  saving_.emplace("the cameras' latest profiles and entries were not stored", control_interval,
                  [this](const std::stop_token&) { save(); });
}

Node::~Node() {
  stop();
}

void Node::stop() {
  if (!control_) return;
  control_.reset();
  saving_.reset();
  recorder_.stop();
  editor_.close();
  manager_.stop();
  log_.flush();
  search_->write();
  views_.save_all();
}

void Node::control() {
  std::uint64_t changes = 0;
  for (const DeviceContext& device : devices_) changes += device.state_changes();
  heap_.trim(changes);
  for (int index = 0; index < std::ssize(devices_); ++index) {
    DeviceContext& device = devices_[index];
    const EngineStatus status = device.status();
    log_verdict(device.id(), status.real_time, verdicts_[index]);
    device.estimator().observe(status, manager_.running(index), recorder_.cpu_time() + downloads_.cpu_time());
  }
  manager_.review(Instant::clock::now());
}

void Node::save() {
  views_.save_due(Instant::clock::now());
  editor_.save_pending();
}

FrameReport Node::snapshot(const std::string& id, PictureRequest pictures) {
  auto future = manager_.next_frame(id, pictures);
  if (future.wait_for(picture_patience) != std::future_status::ready) {
    throw Error(ErrorCode::unavailable,
                fmt::format("no frame of camera {} was analysed within {} s", id, picture_patience.count()));
  }
  return future.get();
}

std::pair<FoundPicture, FrameReport> Node::full_size_snapshot(const std::string& id,
                                                              PictureRequest pictures) {
  const auto footage = manager_.footage(id);
  // It may have been connected just now, and then has no picture until its first keyframe.
  for (const Instant deadline = Instant::clock::now() + main_stream_patience;
       Instant::clock::now() < deadline;) {
    if (camera(id).main_stream().state() != v1::MainStream::CONNECTING) break;
    std::this_thread::sleep_for(50ms);
  }
  FrameReport report = snapshot(id, pictures);
  if (!footage->main_problem()) return {FoundPicture{.remark = "the camera has no main stream"}, report};
  std::promise<FrameReport> frame;
  frame.set_value(report);
  const auto found = std::make_shared<std::promise<FoundPicture>>();
  auto picture = found->get_future();
  recorder_.find_picture(
      std::make_shared<EventMoment>(EventMoment{.camera = id,
                                                .report = report,
                                                .next_frame = frame.get_future(),
                                                .footage = footage,
                                                .hold = footage->hold(report.arrival - 3s)}),
      [found](FoundPicture each) { found->set_value(std::move(each)); });
  return {picture.get(), std::move(report)};
}

Activity Node::activity(const std::string& id) {
  const v1::Camera known = camera(id);
  return views_.of(id, known.uri())->activity(to_settings(known.analysis()));
}

void Node::accept_view(const std::string& id) {
  const v1::Camera known = camera(id);
  const auto view = views_.of(id, known.uri());
  view->accept_view();
  views_.save_due(Instant::clock::now());
  // So that the caller sees the tamper event ended.
  if (known.state() == v1::Camera::STREAMING || known.state() == v1::Camera::FROZEN) {
    view->await_acceptance(acceptance_patience);
  }
}

std::vector<v1::Device> Node::devices() {
  std::vector<v1::Device> messages;
  for (int index = 0; index < std::ssize(devices_); ++index) {
    const DeviceContext& device = devices_[index];
    auto& message = messages.emplace_back(to_message(device.id(), device.device(), device.status()));
    message.set_alias(device.alias());
    if (message.has_decoders())
      message.mutable_decoders()->set_sharing_watermark(
          devices_[index].estimator().machine().limits.watermark);
    message.set_draining(manager_.draining(index));
  }
  return messages;
}

v1::Capacity Node::capacity(int device, const Workload& wanted) {
  auto capacity = to_message(devices_.at(device).estimator().report(manager_.running(device), wanted));
  capacity.set_profile(to_string(wanted.stream));
  if (wanted.main) capacity.set_main_profile(to_string(*wanted.main));
  return capacity;
}

std::vector<PastPrivacy> Node::privacy(const std::string& id) {
  const auto camera = manager_.find(id);
  auto all = store_.past_privacy(id, !camera);
  PastPrivacy& present = all.emplace_back(PastPrivacy{.through = std::numeric_limits<std::int64_t>::max()});
  if (camera) *present.analysis.mutable_privacy() = camera->stored.camera.analysis().privacy();
  return all;
}

void Node::add_metrics(Scrape& scrape, std::span<const StreamInfo> profiles) {
  add_storage_metrics(scrape, log_, evidence_.totals());
  scrape.add("ocelli_subscriber_missed_frames_total", {}, feed_.missed());
  const auto messages = devices();
  for (int index = 0; index < std::ssize(messages); ++index) {
    add_device_metrics(scrape, messages[index], profiles, std::bind_front(&Node::capacity, this, index));
  }
  for (const auto& camera : manager_.all_cameras()) add_camera_metrics(scrape, camera);
  for (const DeviceContext& device : devices_) device.histograms().add_to(scrape, device.id());
}

}  // namespace ocelli
