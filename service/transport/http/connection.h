#pragma once

#include <openssl/types.h>
#include <sys/types.h>

#include <array>
#include <chrono>
#include <memory>
#include <string>
#include <string_view>

#include "service/model/address.h"

namespace ocelli {

class ServerTls;

// A client's socket, with or without TLS, that bounds how long and how much the client may send. It does not
// own the socket. One thread calls it.
class HttpConnection {
 public:
  // For the handshake and the whole request together, and for each wait until the client takes more.
  static constexpr std::chrono::seconds patience{10};

  explicit HttpConnection(int socket);

  // Shakes hands if that is what the client starts with. False if the connection is of no use.
  bool negotiate(const ServerTls& tls);
  bool encrypted() const { return session_ != nullptr; }
  // Empty if the client has no certificate.
  std::string certificate_name() const;
  Address peer() const;
  int socket() const { return socket_; }

  // How much more may be read. Past that, reading fails and overran() says so.
  void allow(std::size_t bytes) { allowance_ = bytes; }
  bool overran() const { return overran_; }

  // As recv().
  ssize_t read(char* data, std::size_t size);
  // False once the client is gone, or has stopped reading.
  bool write(std::string_view bytes);
  bool hung_up() const;
  // Ends the reply, and waits a moment for the client to hang up: closing a socket with unread input resets
  // it, and the client would lose the refusal that it was sent. Nothing can be written afterwards.
  void finish();

 private:
  using Clock = std::chrono::steady_clock;

  bool wait(short events, Clock::time_point deadline) const;
  // Repeats an operation for as long as it would block.
  template <typename Attempt>
  ssize_t persist(short events, Clock::time_point deadline, Attempt attempt);

  int socket_;
  std::shared_ptr<SSL> session_;
  Clock::time_point request_deadline_ = Clock::now() + patience;
  std::size_t allowance_ = 0;
  bool overran_ = false;
  bool writable_ = true;
  std::array<char, 4096> buffer_{};  // a request's head is asked for a byte at a time
  std::string_view unread_;
};

}  // namespace ocelli
