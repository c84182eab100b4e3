#pragma once

#include <memory>
#include <string>

#include "pipeline/capture/capture.h"

namespace ocelli {

struct Failure {
  CameraState state = CameraState::offline;
  std::string reason;  // in our own words: GStreamer's may quote the URI
};

// Hears one connection. Any thread may call it, and no call blocks.
class ConnectionListener {
 public:
  virtual ~ConnectionListener() = default;

  // The camera is alive, though it has yet to send a usable unit.
  virtual void on_progress() = 0;
  // `after_gap`: data was lost in this unit or before it.
  virtual void on_unit(AccessUnit unit, bool after_gap) = 0;
  virtual void on_failure(const Failure& failure) = 0;
};

// One attempt to receive a camera. Making and destroying it may block for seconds; the listener is not called
// afterwards. One thread at a time.
class Connection {
 public:
  virtual ~Connection() = default;

  // Tells a streaming camera that someone is still watching.
  virtual void keep_alive() {}
};

// The URI holds no credentials, and `timeout` bounds each wait for the network. These throw `unsupported` for
// a missing GStreamer element.
std::unique_ptr<Connection> connect_rtsp(const Source& source, Seconds timeout, ConnectionListener& listener);
std::unique_ptr<Connection> connect_http(const Source& source, ConnectionListener& listener);
std::unique_ptr<Connection> connect_v4l2(const Source& source, ConnectionListener& listener);
std::unique_ptr<Connection> connect_file(const Source& source, ConnectionListener& listener);

}  // namespace ocelli
