#include "cuda/nvdec/session_pool.h"

#include <cuda_runtime_api.h>

#include <algorithm>
#include <thread>
#include <utility>

#include "vision/error.h"

namespace ocelli::cuda {
namespace {

using namespace std::chrono_literals;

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

int SessionLease::surface(int own_surface) const {
  if (own_surface < 0 || own_surface >= format_.surfaces)
    throw Error(ErrorCode::damaged, "a picture lies outside the stream's surfaces");
  return first_surface_ + own_surface;
}

void SessionLease::decode(CUVIDPICPARAMS& picture) {
  const Size size = coded_size(format_.codec, picture);
  const Box& shown = format_.shown;
  if (size.width > format_.coded.width || size.height > format_.coded.height ||
      size.width < shown.x + shown.width || size.height < shown.y + shown.height) {
    throw Error(ErrorCode::damaged, "a picture is not of the size that the stream declares");
  }
  picture.CurrPicIdx = surface(picture.CurrPicIdx);
  for_each_reference(format_.codec, picture, [this](int& reference) { reference = surface(reference); });
  await_copies();
  session_->decode(picture);
}

void SessionLease::start_copy(int own_surface, MutableFrameView to) {
  copying_ = true;
  session_->start_copy(surface(own_surface), to, copied_);
}

void SessionLease::await_copies() {
  if (std::exchange(copying_, false)) copied_.wait();
}

DecoderUse SessionPool::use() const {
  const std::lock_guard lock(state_mutex_);
  DecoderUse use{.decoders = static_cast<int>(sessions_.size()), .limit = limit_};
  for (const PooledSession& pooled : sessions_) {
    use.streams += static_cast<int>(pooled.leases.size());
    use.shared_streams += pooled.session->shared() ? static_cast<int>(pooled.leases.size()) : 0;
  }
  return use;
}

bool SessionPool::can_share(const SessionFormat& format) {
  return streams_per_shared_decoder({.size = format.coded,
                                     .codec = format.codec,
                                     .reference_frames = format.surfaces - 1,
                                     .interlaced = !format.progressive}) > 1;
}

// The limit is left to the driver, as other processes take and give back decoders too.
std::unique_ptr<SessionLease> SessionPool::take(const SessionFormat& format, bool shared) {
  caps_.require({.size = format.coded, .codec = format.codec});
  {
    const std::lock_guard state(state_mutex_);
    latest_request_ = std::chrono::steady_clock::now();
  }
  if (auto lease = shared ? join(format) : nullptr) return lease;
  const std::lock_guard driver(driver_mutex_);
  // Another stream may have opened one meanwhile.
  if (auto lease = shared ? join(format) : nullptr) return lease;
  auto session = open_session(shared ? shared_format(format) : format, shared);
  const std::lock_guard state(state_mutex_);
  PooledSession& pooled = sessions_.emplace_back(PooledSession{std::move(session)});
  if (limit_ > 0) limit_ = std::max(limit_, static_cast<int>(sessions_.size()));
  return lease_in(pooled, format);
}

// Null if no shared session has room.
std::unique_ptr<SessionLease> SessionPool::join(const SessionFormat& format) {
  const std::lock_guard state(state_mutex_);
  for (PooledSession& pooled : sessions_) {
    if (!pooled.session->shared() || pooled.session->format() != shared_format(format)) continue;
    if (auto lease = lease_in(pooled, format)) return lease;
  }
  return nullptr;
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
  std::unique_ptr<SessionLease> lease(new SessionLease(*this, pooled.session, format, first));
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

std::shared_ptr<Session> SessionPool::open_session(const SessionFormat& format, bool shared) {
  for (bool refused = false;; probes_.pop_back()) {
    try {
      return std::make_shared<Session>(format, shared);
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
