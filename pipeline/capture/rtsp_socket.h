#pragma once

#include <gio/gio.h>

#include <memory>
#include <mutex>
#include <optional>

#include "pipeline/capture/connection.h"
#include "pipeline/media/gst/owner.h"

namespace ocelli {

// Vets the socket of one rtspsrc: its address before it connects, and its certificate before anything is
// sent. rtspsrc offers no way to do either, and its own check of certificates can only add to the system's
// authorities, so this listens to GIO, which connects on the thread that asks. Any thread may call it.
class RtspSocket : public std::enable_shared_from_this<RtspSocket> {
 public:
  RtspSocket(Source source, const CaptureOptions& options);

  // What this thread connects next is this socket.
  void watch_this_thread();

  // Nothing may be sent unless this is true.
  bool vetted() const;
  // Why it is not.
  Failure failure() const;
  // Ends every read and write, also one that waits for the rest of a packet.
  void cut();

 private:
  enum class Stage { resolving, connecting, handshaking, vetted };

  void hear(GSocketClientEvent event, GIOStream* stream);
  void vet_address(GSocketConnection* connection);
  void vet_certificate(GTlsClientConnection* connection);

  const Source source_;
  const CaptureOptions options_;
  const bool secure_;

  mutable std::mutex mutex_;  // taken last
  Stage stage_ = Stage::resolving;
  Instant began_;  // of the latest connect
  std::optional<Failure> veto_;
  gst::Owner<GSocket> socket_;
};

}  // namespace ocelli
