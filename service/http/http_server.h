#pragma once

#include <functional>
#include <memory>
#include <string>

#include "service/config/address.h"

namespace ocelli {

// These are called on the server's threads. A check returns what is wrong, or nothing.
struct HttpPages {
  std::function<std::string()> metrics;
  std::function<std::string()> health_check;
  std::function<std::string()> readiness_check;
};

// Serves /metrics, /healthz and /readyz for as long as it lives.
class HttpServer {
 public:
  // Throws `unavailable` if it cannot listen.
  HttpServer(const Address& address, const HttpPages& pages);
  ~HttpServer();

  const Address& address() const { return address_; }  // with the port that it got

 private:
  struct Impl;
  Address address_;
  std::unique_ptr<Impl> impl_;
};

}  // namespace ocelli
