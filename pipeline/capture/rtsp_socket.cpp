#include "pipeline/capture/rtsp_socket.h"

#include <sys/socket.h>

#include "pipeline/capture/certificate.h"
#include "pipeline/capture/failures.h"
#include "pipeline/capture/network_policy.h"
#include "pipeline/capture/origin.h"

namespace ocelli {
namespace {

thread_local std::weak_ptr<RtspSocket> watched;

bool allowed(const NetworkPolicy& networks, GSocketConnection* connection) {
  const gst::Owner<GSocketAddress> address(g_socket_connection_get_remote_address(connection, nullptr));
  sockaddr_storage native{};
  // A proxy would connect onwards unseen.
  return address && !G_IS_PROXY_ADDRESS(address.get()) &&
         g_socket_address_to_native(address.get(), &native, sizeof native, nullptr) &&
         networks.allows(reinterpret_cast<const sockaddr*>(&native));
}

// The verdict comes after the handshake, since a resumed session would skip this question.
gboolean defer_verdict(GTlsConnection*, GTlsCertificate*, GTlsCertificateFlags, gpointer) {
  return TRUE;
}

}  // namespace

RtspSocket::RtspSocket(Source source, const CaptureOptions& options)
    : source_(std::move(source)), options_(options), secure_(source_.uri.starts_with("rtsps:")) {
  static std::once_flag once;
  std::call_once(once, [] {
    const auto hook = [](GSignalInvocationHint*, guint, const GValue* arguments, gpointer) -> gboolean {
      if (const auto socket = watched.lock()) {
        socket->hear(static_cast<GSocketClientEvent>(g_value_get_enum(&arguments[1])),
                     static_cast<GIOStream*>(g_value_get_object(&arguments[3])));
      }
      return TRUE;
    };
    g_type_class_ref(G_TYPE_SOCKET_CLIENT);
    g_signal_add_emission_hook(g_signal_lookup("event", G_TYPE_SOCKET_CLIENT), 0, hook, nullptr, nullptr);
  });
}

void RtspSocket::watch_this_thread() {
  watched = weak_from_this();
}

bool RtspSocket::vetted() const {
  const std::lock_guard lock(mutex_);
  return stage_ == Stage::vetted;
}

Failure RtspSocket::failure() const {
  const std::lock_guard lock(mutex_);
  if (veto_) return *veto_;
  if (stage_ == Stage::resolving) return failures::unknown_host;
  // rtspsrc keeps the error to itself.
  if (std::chrono::steady_clock::now() - began_ > 0.9 * network_timeout(options_)) return failures::timed_out;
  return stage_ == Stage::connecting ? failures::refused : failures::no_tls;
}

void RtspSocket::cut() {
  const std::lock_guard lock(mutex_);
  if (socket_) g_socket_shutdown(socket_.get(), TRUE, TRUE, nullptr);
}

void RtspSocket::hear(GSocketClientEvent event, GIOStream* stream) {
  const std::lock_guard lock(mutex_);
  if (event == G_SOCKET_CLIENT_RESOLVING) stage_ = Stage::resolving;
  if (event == G_SOCKET_CLIENT_CONNECTING) vet_address(G_SOCKET_CONNECTION(stream));
  if (event == G_SOCKET_CLIENT_CONNECTED) {
    veto_.reset();  // it was of another of the host's addresses
    stage_ = secure_ ? Stage::handshaking : Stage::vetted;
  }
  if (event == G_SOCKET_CLIENT_TLS_HANDSHAKING) {
    g_signal_connect(stream, "accept-certificate", G_CALLBACK(defer_verdict), nullptr);
  }
  if (event == G_SOCKET_CLIENT_TLS_HANDSHAKED) vet_certificate(G_TLS_CLIENT_CONNECTION(stream));
}

void RtspSocket::vet_address(GSocketConnection* connection) {
  GSocket* socket = g_socket_connection_get_socket(connection);
  if (options_.networks && !allowed(*options_.networks, connection)) {
    if (stage_ == Stage::resolving) veto_ = failures::not_allowed;
    g_socket_close(socket, nullptr);  // GIO goes on to the host's next address
    return;
  }
  veto_.reset();
  stage_ = Stage::connecting;
  began_ = std::chrono::steady_clock::now();
  socket_ = gst::share(socket);
}

void RtspSocket::vet_certificate(GTlsClientConnection* connection) {
  if (const auto fault = certificate_fault(source_, connection)) {
    veto_ = {CameraState::offline, *fault, Cause::untrusted};
    g_socket_shutdown(socket_.get(), TRUE, TRUE, nullptr);
  } else {
    stage_ = Stage::vetted;
  }
}

}  // namespace ocelli
