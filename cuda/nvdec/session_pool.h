#pragma once

#include <memory>
#include <mutex>
#include <stop_token>
#include <vector>

#include "cuda/nvdec/session.h"
#include "vision/device.h"

namespace ocelli::cuda {

class SessionPool;

enum class Sharing { never, past_watermark, always };

// One stream's place in a session: all of a private one, or a range of a shared one's surfaces. The stream's
// parser counts surfaces from 0, and never reaches one outside the range. One thread at a time.
class SessionLease {
 public:
  ~SessionLease();
  SessionLease(const SessionLease&) = delete;
  SessionLease& operator=(const SessionLease&) = delete;

  const SessionFormat& format() const { return format_; }
  FrameLayout layout() const { return session_->layout(); }
  bool shared() const { return shared_; }

  void decode(const CUVIDPICPARAMS& picture);
  bool decoding(const CUVIDPARSERDISPINFO& picture) const;
  void start_copy(CUVIDPARSERDISPINFO picture, MutableFrameView to);
  bool copying() const { return copying_ && !copied_.reached(); }
  void await_copies();

 private:
  friend class SessionPool;
  SessionLease(SessionPool& pool, std::shared_ptr<Session> session, const SessionFormat& format,
               int first_surface, bool shared)
      : pool_(pool),
        session_(std::move(session)),
        format_(format),
        first_surface_(first_surface),
        shared_(shared) {}

  bool owns(int own_index) const { return own_index >= 0 && own_index < format_.surfaces; }
  int surface(int own_index) const;

  SessionPool& pool_;
  std::shared_ptr<Session> session_;
  SessionFormat format_;
  int first_surface_;
  bool shared_;
  Event copied_{Event::Use::polling};
  bool copying_ = false;  // meanwhile its surfaces are neither decoded into nor given up
};

// Every session of one GPU. Any thread may call it, with that GPU current. It outlives its leases.
class SessionPool {
 public:
  SessionPool(int ordinal, DecoderCaps caps) : ordinal_(ordinal), caps_(std::move(caps)) {}

  int ordinal() const { return ordinal_; }
  DecoderUse use() const;
  void share_from(int watermark);

  // Throws `unsupported` for a coded size that the caps refuse, and `resource_exhausted` when a new session
  // is needed and the driver refuses it.
  std::unique_ptr<SessionLease> take(const SessionFormat& format, Sharing sharing);
  // As DecoderFactory::probe_limit().
  int probe_limit(const std::stop_token& stop, const DecoderFactory::Rest& rest);

 private:
  friend class SessionLease;

  struct PooledSession {
    std::shared_ptr<Session> session;
    bool shared = false;
    std::vector<const SessionLease*> leases;
  };

  // These three expect the state's mutex to be held.
  int watermark() const;
  bool shares(const SessionFormat& format, Sharing sharing) const;
  std::unique_ptr<SessionLease> lease_in(PooledSession& pooled, const SessionFormat& format);

  // These two expect the driver's mutex to be held.
  std::shared_ptr<Session> open_session(const SessionFormat& format);
  void note_refusal();

  void give_back(const SessionLease& lease);
  void let_streams_open(const std::stop_token& stop) const;
  bool open_probe();
  bool close_probe();

  const int ordinal_;
  const DecoderCaps caps_;

  std::mutex driver_mutex_;  // held while a session opens, which is slow; before the state's
  std::vector<std::unique_ptr<Session>> probes_;

  mutable std::mutex state_mutex_;
  std::vector<PooledSession> sessions_;
  int limit_ = 0;
  int watermark_ = 0;
  Instant latest_request_;
};

}  // namespace ocelli::cuda
