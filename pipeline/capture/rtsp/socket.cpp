#include "pipeline/capture/rtsp/socket.h"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>

#include <cmath>
#include <vector>

#include "pipeline/capture/certificate.h"
#include "pipeline/capture/failures.h"
#include "pipeline/capture/network_policy.h"
#include "pipeline/capture/origin.h"
#include "pipeline/capture/rtsp/setback.h"

namespace ocelli::rtsp {
namespace {

constexpr std::size_t max_unsent_bytes = 16 << 10;

// Takes the error of a GIO call.
class GioError {
 public:
  GioError() = default;
  GioError(const GioError&) = delete;
  GioError& operator=(const GioError&) = delete;
  ~GioError() { g_clear_error(&error_); }

  GError** out() { return &error_; }
  bool is(GIOErrorEnum code) const { return g_error_matches(error_, G_IO_ERROR, code); }
  std::string text() const { return error_->message; }

 private:
  GError* error_ = nullptr;
};

bool wait_for(GSocket* socket, GIOCondition condition, Instant deadline, GCancellable* cancel) {
  const auto left = std::chrono::ceil<std::chrono::microseconds>(deadline - Instant::clock::now()).count();
  return left > 0 && g_socket_condition_timed_wait(socket, condition, left, cancel, nullptr);
}

std::vector<gst::Owner<GSocketAddress>> allowed_addresses(GSocketConnectable* host,
                                                          const NetworkPolicy* networks,
                                                          GCancellable* cancel) {
  const gst::Owner<GSocketAddressEnumerator> all(g_socket_connectable_enumerate(host));
  std::vector<gst::Owner<GSocketAddress>> allowed;
  bool known = false;
  while (gst::Owner<GSocketAddress> address{g_socket_address_enumerator_next(all.get(), cancel, nullptr)}) {
    known = true;
    sockaddr_storage native{};
    if (g_socket_address_to_native(address.get(), &native, sizeof native, nullptr) &&
        (!networks || networks->allows(reinterpret_cast<const sockaddr*>(&native)))) {
      allowed.push_back(std::move(address));
    }
  }
  if (allowed.empty()) throw Setback(known ? failures::not_allowed : failures::unknown_host);
  return allowed;
}

gst::Owner<GSocket> connect_to(GSocketConnectable* host, const CaptureOptions& options,
                               GCancellable* cancel) {
  const auto addresses = allowed_addresses(host, options.networks.get(), cancel);
  const auto share = std::chrono::round<Instant::duration>(network_timeout(options) / addresses.size());
  Failure failure = failures::refused;
  for (const auto& address : addresses) {
    GioError lack;
    gst::Owner<GSocket> socket(g_socket_new(g_socket_address_get_family(address.get()), G_SOCKET_TYPE_STREAM,
                                            G_SOCKET_PROTOCOL_TCP, lack.out()));
    if (!socket) {
      failure = {CameraState::offline, "cannot connect: " + lack.text()};
      continue;
    }
    g_socket_set_blocking(socket.get(), FALSE);
    g_socket_set_option(socket.get(), IPPROTO_TCP, TCP_NODELAY, 1, nullptr);
    GioError error;
    if (g_socket_connect(socket.get(), address.get(), cancel, error.out())) return socket;
    if (!error.is(G_IO_ERROR_PENDING)) continue;
    if (!wait_for(socket.get(), G_IO_OUT, Instant::clock::now() + share, cancel)) {
      failure = failures::timed_out;
    } else if (g_socket_check_connect_result(socket.get(), nullptr)) {
      return socket;
    }
  }
  throw Setback(failure);
}

// The verdict comes after the handshake, since a resumed session would skip this question.
gboolean defer_verdict(GTlsConnection*, GTlsCertificate*, GTlsCertificateFlags, gpointer) {
  return TRUE;
}

}  // namespace

Socket::Socket(const Source& source, const CaptureOptions& options, GCancellable* cancel) : cancel_(cancel) {
  const Origin origin = origin_of(source.uri).value();
  const gst::Owner<GSocketConnectable> host(g_network_address_new(origin.host.c_str(), origin.port));
  socket_ = connect_to(host.get(), options, cancel);
  stream_.reset(G_IO_STREAM(g_socket_connection_factory_create_connection(socket_.get())));
  if (origin.secure()) start_tls(source, host.get(), network_timeout(options));
}

// Or closing TLS could wait for the camera.
Socket::~Socket() {
  g_socket_shutdown(socket_.get(), TRUE, TRUE, nullptr);
}

void Socket::start_tls(const Source& source, GSocketConnectable* host, Seconds timeout) {
  GioError lack;
  stream_.reset(g_tls_client_connection_new(stream_.get(), host, lack.out()));
  if (!stream_) throw Setback({CameraState::offline, "cannot connect: " + lack.text()});
  g_signal_connect(stream_.get(), "accept-certificate", G_CALLBACK(defer_verdict), nullptr);
  g_socket_set_timeout(socket_.get(), static_cast<unsigned>(std::ceil(timeout.count())));
  GioError error;
  if (!g_tls_connection_handshake(G_TLS_CONNECTION(stream_.get()), cancel_, error.out())) {
    throw Setback(error.is(G_IO_ERROR_TIMED_OUT) ? failures::timed_out : failures::no_tls);
  }
  g_socket_set_timeout(socket_.get(), 0);
  if (const auto fault = certificate_fault(source, G_TLS_CLIENT_CONNECTION(stream_.get()))) {
    throw Setback({CameraState::offline, *fault, Cause::untrusted});
  }
}

bool Socket::wait(Instant deadline) const {
  return wait_for(socket_.get(), G_IO_IN, deadline, cancel_);
}

std::optional<std::size_t> Socket::read(std::span<char> into) {
  constexpr std::size_t tls_record_bytes = 16 << 10;
  auto* input = G_POLLABLE_INPUT_STREAM(g_io_stream_get_input_stream(stream_.get()));
  std::size_t total = 0;
  // TLS gives a record at a time. Part of one must not stay behind in it, where no poll would find it.
  do {
    GioError error;
    const gssize size = g_pollable_input_stream_read_nonblocking(input, into.data() + total,
                                                                 into.size() - total, nullptr, error.out());
    if (size <= 0) return total > 0 || error.is(G_IO_ERROR_WOULD_BLOCK) ? std::optional(total) : std::nullopt;
    total += size;
  } while (G_IS_TLS_CONNECTION(stream_.get()) && into.size() - total >= tls_record_bytes);
  return total;
}

void Socket::write(std::string_view bytes) {
  if (unsent_.size() < max_unsent_bytes) unsent_ += bytes;
  auto* output = G_POLLABLE_OUTPUT_STREAM(g_io_stream_get_output_stream(stream_.get()));
  while (!unsent_.empty()) {
    const gssize size =
        g_pollable_output_stream_write_nonblocking(output, unsent_.data(), unsent_.size(), nullptr, nullptr);
    if (size <= 0) return;
    unsent_.erase(0, size);
  }
}

}  // namespace ocelli::rtsp
