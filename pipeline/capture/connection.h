#pragma once

#include <cstdint>
#include <memory>
#include <stop_token>
#include <string>
#include <vector>

#include "pipeline/capture/capture.h"
#include "pipeline/capture/login_limiter.h"
#include "pipeline/capture/transport_choice.h"

namespace ocelli {

// Of the largest access unit that a camera may send.
inline constexpr std::size_t max_access_unit_bytes = std::size_t{16} << 20;

// The failures that have different remedies.
enum class Cause {
  other,
  unknown_host,
  refused,
  timed_out,
  wrong_password,
  wrong_path,
  unsupported_codec,
  untrusted
};

struct Failure {
  CameraState state = CameraState::offline;
  std::string reason;  // in our own words: GStreamer's may quote the URI
  Cause cause = Cause::other;
};

// How far an RTSP session has come.
enum class SessionStage { connecting, playing, receiving };

// Hears one connection. Any thread may call it, and only asking to log in blocks.
class ConnectionListener {
 public:
  virtual ~ConnectionListener() = default;

  // Asked before the password is first used. After a no, the connection has failed.
  virtual bool may_log_in() = 0;
  // Asked in its place where the camera offers Digest with both hashes. None is a no.
  virtual std::vector<DigestHash> hashes_to_try() { return {}; }
  virtual void on_hash_accepted(DigestHash) {}
  // The camera is alive and has refused no login, though it has yet to send a usable access unit.
  virtual void on_progress() = 0;
  // `after_gap`: data was lost in this access unit or before it.
  virtual void on_access_unit(AccessUnit unit, bool after_gap) = 0;
  virtual void on_failure(const Failure& failure) = 0;
  // The camera has agreed to play, or has sent its first packet. They may come in either order.
  virtual void on_stage(SessionStage) {}
  // A failure that the other transport may not have.
  virtual void on_transport_failure(const Failure& failure, TransportChoice::Fault) { on_failure(failure); }
  // A connection follows none itself, so it only ever speaks to the host that it was given.
  virtual void on_redirect(const std::string& location) = 0;
};

// One attempt to receive a camera. Making and destroying it may block for seconds; the listener is not called
// afterwards. One thread at a time.
class Connection {
 public:
  virtual ~Connection() = default;

  // Asks the camera, if there is a way to.
  virtual void request_keyframe() {}
};

// What one RTSP session learns of a camera for the next.
struct RtspHabits {
  bool hangs_up_on_options = false;  // or stops sending, as with the next two
  bool hangs_up_on_get_parameter = false;
  bool hangs_up_on_reports = false;
  // Set up, before it sends any.
  bool tcp_needs_every_track = false;
  bool udp_needs_every_track = false;
};

// For each wait for the network. It is ahead of the watchdog, so that a host that is not there is told from
// one that is silent.
inline Seconds network_timeout(const CaptureOptions& options) {
  return options.stall_timeout * 5 / 6;
}

// The URI holds no credentials. These throw `unsupported` for a missing GStreamer element.
// For RTSP, the transport is UDP or else TCP. It waits until the camera plays or `stop` is requested, and
// returns null if the listener has heard a failure. Nothing else may use `habits` while the connection lasts.
std::unique_ptr<Connection> connect_rtsp(const Source& source, const CaptureOptions& options,
                                         RtspHabits& habits, ConnectionListener& listener,
                                         const std::stop_token& stop);
std::unique_ptr<Connection> connect_http(const Source& source, const CaptureOptions& options,
                                         ConnectionListener& listener);
std::unique_ptr<Connection> connect_v4l2(const Source& source, ConnectionListener& listener);
std::unique_ptr<Connection> connect_file(const Source& source, ConnectionListener& listener);

}  // namespace ocelli
