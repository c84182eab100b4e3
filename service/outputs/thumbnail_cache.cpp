#include "service/outputs/thumbnail_cache.h"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <thread>

#include "pipeline/media/fit.h"
#include "pipeline/media/still_image.h"
#include "service/model/convert.h"
#include "service/outputs/camera_reader.h"

namespace ocelli {
namespace {

using namespace std::chrono_literals;

constexpr auto round_interval = 1s;
constexpr auto poll_interval = 25ms;
constexpr auto fresh_for = 2s;
constexpr auto kept_for = 30s;
constexpr auto patience = 2s;
constexpr int max_waiting_callers = 4;  // each holds a server's thread; the rest get what there is

// The device makes a gray thumbnail for next to nothing. Colour takes the analysed picture off it, so it is
// for few cameras, and a round has a budget: 31 pictures of 960x540.
constexpr std::size_t max_colour_cameras = 64;
constexpr std::int64_t colour_pixels_per_round = 16 << 20;
constexpr int colour_side = 384;
constexpr int quality = 70;

Instant now() {
  return std::chrono::steady_clock::now();
}

// What a cached picture has to agree with.
struct Look {
  std::string view;
  std::vector<Polygon> privacy;
  std::int64_t pixels = 0;
  bool recognisable = false;  // its analysed picture, which a custom filter may turn into anything
};

std::map<std::string, Look> looks_of(CameraReader& cameras, const std::set<std::string>& ids) {
  std::map<std::string, Look> looks;
  for (const auto& id : ids) {
    try {
      const v1::Camera camera = cameras.camera(id);
      if (camera.state() != v1::Camera::STREAMING && camera.state() != v1::Camera::FROZEN) continue;
      const auto& size = camera.stream().analysis_size();
      const auto& analysis = camera.analysis();
      looks[id] = {camera.create_time().SerializeAsString() + camera.uri(),
                   analysis.privacy().empty() ? std::vector<Polygon>() : to_settings(analysis).privacy,
                   std::int64_t{size.width()} * size.height(),
                   analysis.filter().kind() != v1::Filter::CUSTOM};
    } catch (const Error& error) {
      if (error.code() != ErrorCode::not_found) throw;
    }
  }
  return looks;
}

}  // namespace

ThumbnailCache::ThumbnailCache(CameraReader& cameras)
    : cameras_(cameras),
      rounds_("thumbnails were not fetched", kept_for, [this](const std::stop_token& stop) { serve(stop); }) {
}

v1::BatchGetThumbnailsResponse ThumbnailCache::get(const std::set<std::string>& ids) {
  auto looks = looks_of(cameras_, ids);
  const auto usable = [this](const std::string& id, const Look& look, Seconds max_age) -> const Cached* {
    const auto found = cache_.find(id);
    if (found == cache_.end()) return nullptr;
    const Cached& cached = found->second;
    return now() - cached.taken < max_age && cached.view == look.view && cached.privacy == look.privacy
               ? &cached
               : nullptr;
  };

  std::unique_lock lock(mutex_);
  std::vector<std::string> due;
  for (const auto& [id, look] : looks) {
    if (usable(id, look, fresh_for)) continue;
    due.push_back(id);
    Order& order = orders_[id];
    const bool colour = looks.size() <= max_colour_cameras && look.recognisable;
    order = {order.colour || colour, look.pixels, look.view};
  }
  if (!due.empty()) rounds_.wake();
  if (!due.empty() && waiting_callers_ < max_waiting_callers) {
    ++waiting_callers_;
    collected_.wait_for(lock, patience, [&] {
      std::erase_if(due, [this](const std::string& id) { return !orders_.contains(id); });
      return due.empty();
    });
    --waiting_callers_;
    // Privacy areas may have changed meanwhile.
    lock.unlock();
    looks = looks_of(cameras_, ids);
    lock.lock();
  }

  v1::BatchGetThumbnailsResponse response;
  for (const auto& [id, look] : looks) {
    const Cached* const cached = usable(id, look, kept_for);
    if (cached == nullptr) continue;
    auto& thumbnail = *response.add_thumbnails();
    thumbnail.set_camera(id);
    thumbnail.set_jpeg(cached->jpeg);
    *thumbnail.mutable_time() = to_message(cached->time);
  }
  return response;
}

void ThumbnailCache::serve(const std::stop_token& stop) {
  while (has_orders() && !stop.stop_requested()) {
    if (now() >= next_round_) {
      start_round();
      next_round_ = now() + round_interval;
    }
    std::this_thread::sleep_for(poll_interval);
    collect();
  }
}

// It also forgets the pictures that are too old to show.
bool ThumbnailCache::has_orders() {
  const std::lock_guard lock(mutex_);
  std::erase_if(cache_, [oldest = now() - kept_for](const auto& each) { return each.second.taken < oldest; });
  return !orders_.empty();
}

// Colour goes to those that have waited longest. Past the budget, one with a picture waits for a later round.
std::map<std::string, ThumbnailCache::Order> ThumbnailCache::choose_round() {
  const std::lock_guard lock(mutex_);
  std::multimap<Instant, std::string> by_age;
  for (const auto& [id, order] : orders_) {
    const auto cached = cache_.find(id);
    if (!fetches_.contains(id))
      by_age.emplace(cached == cache_.end() ? Instant::min() : cached->second.taken, id);
  }
  std::map<std::string, Order> round;
  std::int64_t budget = colour_pixels_per_round;
  for (const auto& [taken, id] : by_age) {
    Order order = orders_.at(id);
    if (order.colour && order.pixels <= budget) {
      budget -= order.pixels;
    } else if (order.colour && order.pixels <= colour_pixels_per_round && cache_.contains(id)) {
      continue;
    } else {
      order.colour = false;
    }
    round[id] = order;
  }
  return round;
}

void ThumbnailCache::start_round() {
  for (const auto& [id, order] : choose_round()) {
    try {
      auto report = cameras_.next_frame(id, {.analysed = order.colour, .thumbnail = !order.colour});
      fetches_[id] = {std::move(report), order};
    } catch (const Error&) {
      const std::lock_guard lock(mutex_);
      orders_.erase(id);  // it has stopped streaming
    }
  }
}

void ThumbnailCache::collect() {
  for (auto fetch = fetches_.begin(); fetch != fetches_.end();) {
    if (fetch->second.report.wait_for(0s) != std::future_status::ready) {
      ++fetch;
      continue;
    }
    auto done = fetches_.extract(fetch++);
    const Order& order = done.mapped().order;
    std::optional<Cached> cached;
    try {
      const FrameReport report = done.mapped().report.get();
      const Pictures& pictures = *report.result.pictures;
      const Image small = order.colour ? fitted(pictures.analysed.view(), colour_side) : pictures.thumbnail;
      cached = {encode_jpeg(small.view(), report.colorimetry, quality), report.time, now(), order.view,
                report.settings->privacy};
    } catch (const std::exception& error) {
      spdlog::debug("camera {} gave no thumbnail: {}", done.key(), error.what());
    }
    const std::lock_guard lock(mutex_);
    if (cached) cache_[done.key()] = std::move(*cached);
    orders_.erase(done.key());
  }
  collected_.notify_all();
}

}  // namespace ocelli
