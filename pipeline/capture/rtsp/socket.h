#pragma once

#include <gio/gio.h>

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "pipeline/capture/capture.h"
#include "pipeline/media/gst/owner.h"

namespace ocelli::rtsp {

// A TCP or TLS connection to a camera whose address and certificate have been vetted. Only making it and
// wait() block. One thread at a time.
class Socket {
 public:
  // Throws a Setback. `cancel` outlives it, and ends any wait.
  Socket(const Source& source, const CaptureOptions& options, GCancellable* cancel);
  ~Socket();

  GSocket* get() const { return socket_.get(); }

  // For something to read. False at the deadline, or once cancelled.
  bool wait(Instant deadline) const;
  // How many bytes there were; nothing once the connection has ended.
  std::optional<std::size_t> read(std::span<char> into);
  // Sends all of it in time, or none if the camera has long stopped reading. A failure shows in read().
  void write(std::string_view bytes);

 private:
  void start_tls(const Source& source, GSocketConnectable* host, Seconds timeout);

  GCancellable* const cancel_;
  gst::Owner<GSocket> socket_;
  gst::Owner<GIOStream> stream_;
  std::string unsent_;
};

}  // namespace ocelli::rtsp
