#pragma once

#include <memory>
#include <mutex>
#include <stop_token>
#include <vector>

#include "cuda/nvdec/session.h"
#include "vision/device.h"

namespace ocelli::cuda {

class SessionPool;

// One stream's place in a session: all of a private one, or a range of a shared one's surfaces. The stream
// counts surfaces from 0, and never reaches one outside the range. One thread at a time.
class SessionLease {
 public:
  ~SessionLease();
  SessionLease(const SessionLease&) = delete;
  SessionLease& operator=(const SessionLease&) = delete;

  const SessionFormat& format() const { return format_; }
  FrameLayout layout() const { return session_->layout(); }
  bool shared() const { return session_->shared(); }

  // It changes `picture`.
  void decode(CUVIDPICPARAMS& picture);
  bool decoding(int own_surface) const { return session_->decoding(surface(own_surface)); }
  void start_copy(int own_surface, MutableFrameView to);
  bool copying() const { return copying_ && !copied_.reached(); }
  void await_copies();

 private:
  friend class SessionPool;
  SessionLease(SessionPool& pool, std::shared_ptr<Session> session, const SessionFormat& format,
               int first_surface)
      : pool_(pool), session_(std::move(session)), format_(format), first_surface_(first_surface) {}

  int surface(int own_surface) const;

  SessionPool& pool_;
  std::shared_ptr<Session> session_;
  SessionFormat format_;
  int first_surface_;
  Event copied_{Event::Use::polling};
  bool copying_ = false;  // meanwhile its surfaces are neither decoded into nor given up
};

// Every session of one GPU. Any thread may call it, with that GPU current. It outlives its leases.
class SessionPool {
 public:
  SessionPool(int ordinal, DecoderCaps caps) : ordinal_(ordinal), caps_(std::move(caps)) {}

  int ordinal() const { return ordinal_; }
  DecoderUse use() const;

  // Whether a session has room for two such streams.
  static bool can_share(const SessionFormat& format);
  // Throws `unsupported` for a coded size that the caps refuse, and `resource_exhausted` when a new session
  // is needed and the driver refuses it.
  std::unique_ptr<SessionLease> take(const SessionFormat& format, bool shared);
  // As DecoderFactory::probe_limit().
  int probe_limit(const std::stop_token& stop, const DecoderFactory::Rest& rest);

 private:
  friend class SessionLease;

  struct PooledSession {
    std::shared_ptr<Session> session;
    std::vector<const SessionLease*> leases;
  };

  std::unique_ptr<SessionLease> join(const SessionFormat& format);
  // Expects the state's mutex to be held.
  std::unique_ptr<SessionLease> lease_in(PooledSession& pooled, const SessionFormat& format);

  // These two expect the driver's mutex to be held.
  std::shared_ptr<Session> open_session(const SessionFormat& format, bool shared);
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
  Instant latest_request_;
};

}  // namespace ocelli::cuda
