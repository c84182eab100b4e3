#include "cuda/nvdec/session_pool.h"

#include <cuda_runtime_api.h>

#include <algorithm>
#include <thread>
#include <utility>

#include "vision/error.h"

namespace ocelli::cuda {
namespace {

using namespace std::chrono_literals;

constexpr int macroblock_side = 16;

// The session that streams of this size share, whatever their own number of surfaces.
SessionFormat shared_format(SessionFormat format) {
  format.surfaces = shared_decoder_surfaces;
  return format;
}

}  // namespace

SessionLease::~SessionLease() {
  if (copying_) cudaEventSynchronize(copied_.get());
  pool_.give_back(*this);
}

int SessionLease::surface(int own_index) const {
  if (!owns(own_index)) {
    throw Error(ErrorCode::damaged, "the stream uses more pictures than it declares");
  }
  return first_surface_ + own_index;
}

void SessionLease::decode(const CUVIDPICPARAMS& picture) {
  await_copies();
  CUVIDPICPARAMS moved = picture;
  if (shared_) {
    if (Size{picture.PicWidthInMbs * macroblock_side, picture.FrameHeightInMbs * macroblock_side} !=
        format_.coded) {
      throw Error(ErrorCode::damaged, "a picture is not of the size that the stream declares");
    }
    moved.CurrPicIdx = surface(picture.CurrPicIdx);
    for (CUVIDH264DPBENTRY& reference : moved.CodecSpecific.h264.dpb) {
      if (reference.PicIdx >= 0) reference.PicIdx = surface(reference.PicIdx);
    }
  }
  session_->decode(moved);
}

bool SessionLease::decoding(const CUVIDPARSERDISPINFO& picture) const {
  // One outside the range is refused when it is copied.
  return owns(picture.picture_index) && session_->decoding(surface(picture.picture_index));
}

void SessionLease::start_copy(CUVIDPARSERDISPINFO picture, MutableFrameView to) {
  picture.picture_index = surface(picture.picture_index);
  copying_ = true;
  session_->start_copy(picture, to, copied_);
}

void SessionLease::await_copies() {
  if (std::exchange(copying_, false)) copied_.wait();
}

DecoderUse SessionPool::use() const {
  const std::lock_guard lock(state_mutex_);
  DecoderUse use{.decoders = static_cast<int>(sessions_.size()), .limit = limit_, .watermark = watermark()};
  for (const PooledSession& pooled : sessions_) {
    use.streams += static_cast<int>(pooled.leases.size());
    use.shared_streams += pooled.shared ? static_cast<int>(pooled.leases.size()) : 0;
  }
  return use;
}

void SessionPool::share_from(int watermark) {
  const std::lock_guard lock(state_mutex_);
  watermark_ = watermark;
}

// Running streams are never moved, so sharing must start while half the decoders are still to be had.
int SessionPool::watermark() const {
  return limit_ > 0 ? std::min(watermark_, std::max(limit_ / 2, 1)) : watermark_;
}

// The limit is left to the driver, as other processes take and give back decoders too.
bool SessionPool::shares(const SessionFormat& format, Sharing sharing) const {
  if (sharing == Sharing::never || !format.progressive) return false;
  const StreamInfo stream{.size = {format.shown.width, format.shown.height},
                          .codec = format.codec,
                          .reference_frames = format.surfaces - 1};
  if (sharing == Sharing::always) return streams_per_shared_decoder(stream) > 1;
  const DecoderOccupancy occupancy{.decoders = static_cast<double>(sessions_.size()),
                                   .watermark = watermark()};
  return choose_route(caps_, stream, DecoderChoice::hardware, occupancy) == DecodeRoute::shared;
}

std::unique_ptr<SessionLease> SessionPool::take(const SessionFormat& format, Sharing sharing) {
  caps_.require({.size = format.coded, .codec = format.codec});
  std::unique_lock state(state_mutex_);
  latest_request_ = std::chrono::steady_clock::now();
  const bool share = shares(format, sharing);
  for (PooledSession& pooled : sessions_) {
    if (!share || !pooled.shared || pooled.session->format() != shared_format(format)) continue;
    if (auto lease = lease_in(pooled, format)) return lease;
  }
  state.unlock();

  const std::lock_guard driver(driver_mutex_);
  auto session = open_session(share ? shared_format(format) : format);
  state.lock();
  PooledSession& pooled = sessions_.emplace_back(PooledSession{std::move(session), share});
  if (limit_ > 0) limit_ = std::max(limit_, static_cast<int>(sessions_.size()));
  return lease_in(pooled, format);
}

// Null if the session has no room.
std::unique_ptr<SessionLease> SessionPool::lease_in(PooledSession& pooled, const SessionFormat& format) {
  const auto pixels = format.coded.pixels() * (std::ssize(pooled.leases) + 1);
  if (!pooled.leases.empty() && pixels > shared_decoder_pixels) return nullptr;
  int first = 0;
  auto next = pooled.leases.begin();  // they are in the order of their surfaces
  for (; next != pooled.leases.end() && (*next)->first_surface_ - first < format.surfaces; ++next) {
    first = (*next)->first_surface_ + (*next)->format_.surfaces;
  }
  if (first + format.surfaces > pooled.session->format().surfaces) return nullptr;
  std::unique_ptr<SessionLease> lease(new SessionLease(*this, pooled.session, format, first, pooled.shared));
  pooled.leases.insert(next, lease.get());
  return lease;
}

// The lease still holds its session, so the last one closes it after this, outside the mutex.
void SessionPool::give_back(const SessionLease& lease) {
  const std::lock_guard lock(state_mutex_);
  const auto pooled = std::ranges::find(sessions_, lease.session_, &PooledSession::session);
  std::erase(pooled->leases, &lease);
  if (pooled->leases.empty()) sessions_.erase(pooled);
}

std::shared_ptr<Session> SessionPool::open_session(const SessionFormat& format) {
  for (bool refused = false;; probes_.pop_back()) {
    try {
      return std::make_shared<Session>(format);
    } catch (const Error& error) {
      if (error.code() != ErrorCode::resource_exhausted) throw;
      if (!std::exchange(refused, true)) note_refusal();
      if (probes_.empty()) throw;
    }
  }
}

void SessionPool::note_refusal() {
  // The driver answers alike when it is out of decoders and out of memory. Only the first is a limit.
  constexpr std::size_t ample_bytes = std::size_t{512} << 20;
  std::size_t free = 0;
  std::size_t total = 0;
  if (cudaMemGetInfo(&free, &total) == cudaSuccess && free < ample_bytes) return;
  const std::lock_guard lock(state_mutex_);
  limit_ = static_cast<int>(sessions_.size() + probes_.size());
}

int SessionPool::probe_limit(const std::stop_token& stop, const DecoderFactory::Rest& rest) {
  const auto timed = [&](bool (SessionPool::*step)()) {
    const Instant began = std::chrono::steady_clock::now();
    const bool more = (this->*step)();
    if (more) rest(std::chrono::steady_clock::now() - began);
    return more;
  };
  do {
    let_streams_open(stop);
  } while (!stop.stop_requested() && timed(&SessionPool::open_probe));
  const int limit = stop.stop_requested() ? 0 : use().limit;
  while (timed(&SessionPool::close_probe)) continue;
  return limit;
}

void SessionPool::let_streams_open(const std::stop_token& stop) const {
  const auto opening = [this] {
    const std::lock_guard lock(state_mutex_);
    return std::chrono::steady_clock::now() < latest_request_ + 500ms;
  };
  while (!stop.stop_requested() && opening()) std::this_thread::sleep_for(50ms);
}

// False once none is left.
bool SessionPool::close_probe() {
  const std::lock_guard driver(driver_mutex_);
  if (!probes_.empty()) probes_.pop_back();
  return !probes_.empty();
}

// False if the driver refuses.
bool SessionPool::open_probe() {
  const std::lock_guard driver(driver_mutex_);
  try {
    constexpr Size tiny{64, 64};
    probes_.push_back(std::make_unique<Session>(
        SessionFormat{.coded = tiny, .shown = {0, 0, tiny.width, tiny.height}, .surfaces = 2}));
    return true;
  } catch (const Error& error) {
    if (error.code() == ErrorCode::resource_exhausted) note_refusal();
    return false;
  }
}

}  // namespace ocelli::cuda
