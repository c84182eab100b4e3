#include "service/transport/http/connection.h"

#include <fcntl.h>
#include <netdb.h>
#include <netinet/tcp.h>
#include <openssl/err.h>
#include <openssl/ssl.h>
#include <poll.h>

#include <algorithm>
#include <cstdlib>

#include "service/transport/access/tls.h"

namespace ocelli {

HttpConnection::HttpConnection(int socket) : socket_(socket) {
  fcntl(socket_, F_SETFL, O_NONBLOCK);
  fcntl(socket_, F_SETFD, FD_CLOEXEC);
  const auto set = [&](int level, int option, int value) {
    setsockopt(socket_, level, option, &value, sizeof value);
  };
  set(IPPROTO_TCP, TCP_NODELAY, 1);
  // Frees the seat of a subscriber that vanished without closing its connection.
  set(SOL_SOCKET, SO_KEEPALIVE, 1);
  set(IPPROTO_TCP, TCP_KEEPIDLE, 30);
  set(IPPROTO_TCP, TCP_KEEPINTVL, 10);
  set(IPPROTO_TCP, TCP_USER_TIMEOUT, 60'000);
}

bool HttpConnection::wait(short events, Clock::time_point deadline) const {
  while (true) {
    const auto left = std::chrono::ceil<std::chrono::milliseconds>(deadline - Clock::now()).count();
    if (left <= 0) return false;
    pollfd wanted{socket_, events, 0};
    const int ready = poll(&wanted, 1, static_cast<int>(left));
    if (ready >= 0 || errno != EINTR) return ready > 0;
  }
}

template <typename Attempt>
ssize_t HttpConnection::persist(short events, Clock::time_point deadline, Attempt attempt) {
  while (true) {
    ERR_clear_error();
    const ssize_t result = attempt();
    if (result > 0) return result;
    if (session_) {
      const int cause = SSL_get_error(session_.get(), static_cast<int>(result));
      if (cause != SSL_ERROR_WANT_READ && cause != SSL_ERROR_WANT_WRITE) return -1;
      events = cause == SSL_ERROR_WANT_READ ? POLLIN : POLLOUT;
    } else if (result == 0 || (errno != EAGAIN && errno != EINTR)) {
      return result;
    }
    if (!wait(events, deadline)) return -1;
  }
}

bool HttpConnection::negotiate(const ServerTls& tls) {
  char first = 0;
  if (persist(POLLIN, request_deadline_, [&] { return recv(socket_, &first, 1, MSG_PEEK); }) <= 0)
    return false;
  if (first != SSL3_RT_HANDSHAKE) return true;
  session_.reset(SSL_new(tls.context()), &SSL_free);
  if (!session_ || SSL_set_fd(session_.get(), socket_) != 1) return false;
  SSL_set_mode(session_.get(), SSL_MODE_ENABLE_PARTIAL_WRITE);
  writable_ = persist(POLLIN, request_deadline_, [&] { return SSL_accept(session_.get()); }) > 0;
  return writable_;
}

std::string HttpConnection::certificate_name() const {
  const X509* certificate = session_ ? SSL_get0_peer_certificate(session_.get()) : nullptr;
  const bool verified = certificate != nullptr && SSL_get_verify_result(session_.get()) == X509_V_OK;
  return verified ? common_name(*certificate) : "";
}

Address HttpConnection::peer() const {
  sockaddr_storage storage{};
  auto* address = reinterpret_cast<sockaddr*>(&storage);
  socklen_t size = sizeof storage;
  std::array<char, NI_MAXHOST> host{};
  std::array<char, NI_MAXSERV> port{};
  if (getpeername(socket_, address, &size) == 0) {
    getnameinfo(address, size, host.data(), host.size(), port.data(), port.size(),
                NI_NUMERICHOST | NI_NUMERICSERV);
  }
  return {host.data(), std::atoi(port.data())};
}

ssize_t HttpConnection::read(char* data, std::size_t size) {
  overran_ = allowance_ == 0;
  if (overran_) return -1;
  if (unread_.empty()) {
    const auto count = persist(POLLIN, request_deadline_, [&]() -> ssize_t {
      return session_ ? SSL_read(session_.get(), buffer_.data(), static_cast<int>(buffer_.size()))
                      : recv(socket_, buffer_.data(), buffer_.size(), 0);
    });
    if (count <= 0) return count;
    unread_ = {buffer_.data(), static_cast<std::size_t>(count)};
  }
  const auto count = unread_.copy(data, std::min(size, allowance_));
  unread_.remove_prefix(count);
  allowance_ -= count;
  return static_cast<ssize_t>(count);
}

bool HttpConnection::write(std::string_view bytes) {
  while (writable_ && !bytes.empty()) {
    const auto part = bytes.substr(0, std::size_t{1} << 20);
    const auto count = persist(POLLOUT, Clock::now() + patience, [&]() -> ssize_t {
      return session_ ? SSL_write(session_.get(), part.data(), static_cast<int>(part.size()))
                      : send(socket_, part.data(), part.size(), MSG_NOSIGNAL);
    });
    writable_ = count > 0;
    if (writable_) bytes.remove_prefix(count);
  }
  return writable_;
}

bool HttpConnection::hung_up() const {
  pollfd wanted{socket_, POLLRDHUP, 0};
  return !writable_ || poll(&wanted, 1, 0) > 0;
}

void HttpConnection::finish() {
  if (session_ && writable_) SSL_shutdown(session_.get());
  writable_ = false;
  shutdown(socket_, SHUT_WR);
  const auto deadline = Clock::now() + std::chrono::seconds(2);
  while (wait(POLLIN, deadline) && recv(socket_, buffer_.data(), buffer_.size(), 0) > 0) continue;
}

}  // namespace ocelli
