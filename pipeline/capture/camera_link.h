#pragma once

#include <memory>
#include <mutex>
#include <optional>

#include "pipeline/capture/connection.h"

namespace ocelli {

// One camera's state across its connections. It has no thread: the supervisor asks it what is to be done.
//
//   connecting ── first keyframe ──► streaming ── silence ──► stalled
//   any state ── refused login ──► auth_failed        any state ── other failure ──► offline
//
// A failed camera keeps its state while it retries, until it streams or fails in another way. Any thread may
// call it.
class CameraLink final : public ConnectionListener {
 public:
  enum class Chore { none, connect, keep_alive, disconnect, forget };

  CameraLink(Source source, const CaptureOptions& options, CaptureListener& listener);

  // Runs the watchdog. Each chore but `forget` must be passed to perform(), and there is no other until then.
  Chore next_chore(Instant now, bool may_connect);
  // May block for seconds.
  void perform(Chore chore);
  // The listener is not called after this.
  void close();

  void on_progress() override;
  void on_unit(AccessUnit unit, bool after_gap) override;
  void on_failure(const Failure& failure) override;

 private:
  struct Attempt {
    Instant started;
    Instant last_heard;
    Instant last_usable;
    Instant last_keep_alive;
    bool streaming = false;
    bool usable = false;  // from a whole keyframe up to a loss
    bool over = false;
  };

  std::unique_ptr<Connection> connect();
  void watch(Instant now);
  void fail(const Failure& failure, Instant now);
  void report(CameraState state, const std::string& reason);

  const Source source_;
  const SourceKind kind_;
  const CaptureOptions options_;
  std::unique_ptr<Connection> connection_;  // of whoever performs a chore

  std::mutex mutex_;  // held while the listener is called; never while a connection is
  CaptureListener* listener_;
  CameraState state_ = CameraState::connecting;
  std::string reason_;
  std::optional<Attempt> attempt_;
  bool busy_ = false;
  int failures_ = 0;  // in a row
  Instant retry_at_;
};

}  // namespace ocelli
