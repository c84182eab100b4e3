#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "service/model/address.h"
#include "service/transport/access/access.h"

namespace ocelli {

class Api;

// Both outlive the server.
struct StaticFile {
  std::string_view content;
  std::string_view type;
};

// These are called on the server's threads. A check returns what is wrong, or nothing.
struct HttpPages {
  std::function<std::string()> metrics;
  std::function<std::string()> health_check;
  std::function<std::string()> readiness_check;
  // By a path such as "/" or "/app.js". They are served without credentials, and may load only each other.
  std::function<std::optional<StaticFile>(std::string_view path)> files;
};

// Serves an Api as JSON under /api/v1/, and /metrics, /healthz, /readyz and files, for as long as it lives.
class HttpServer {
 public:
  // Throws `unavailable` if it cannot listen.
  HttpServer(const Address& address, Api& api, const Access& access, HttpPages pages);
  ~HttpServer();

  const Address& address() const { return address_; }  // with the port that it got

 private:
  struct Impl;
  Address address_;
  std::unique_ptr<Impl> impl_;
};

}  // namespace ocelli
