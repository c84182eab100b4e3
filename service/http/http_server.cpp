#include "service/http/http_server.h"

#include <httplib.h>

#include <future>

#include "vision/error.h"

namespace ocelli {
namespace {

constexpr std::size_t pool_threads = 16;
constexpr std::size_t max_body_bytes = 4096;
constexpr int timeout_seconds = 2;
constexpr int unavailable = 503;
constexpr const char* plain_text = "text/plain; charset=utf-8";

httplib::Server::Handler probe(std::function<std::string()> check) {
  return [check = std::move(check)](const httplib::Request& /*request*/, httplib::Response& response) {
    const auto problem = check();
    if (!problem.empty()) response.status = unavailable;
    response.set_content((problem.empty() ? "ok" : problem) + "\n", plain_text);
  };
}

}  // namespace

struct HttpServer::Impl {
  httplib::Server server;
  std::future<bool> listening;
};

HttpServer::HttpServer(const Address& address, const HttpPages& pages)
    : address_(address), impl_(std::make_unique<Impl>()) {
  auto& server = impl_->server;
  // The default is SO_REUSEPORT, with which a second process would share the port silently.
  server.set_socket_options([](socket_t socket) {
    const int on = 1;
    setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
  });
  // An open connection holds one of the pool's threads, so none is kept open between requests.
  server.new_task_queue = [] { return new httplib::ThreadPool(pool_threads); };
  server.set_keep_alive_max_count(1);
  server.set_keep_alive_timeout(timeout_seconds);
  server.set_read_timeout(timeout_seconds);
  server.set_write_timeout(timeout_seconds);
  server.set_payload_max_length(max_body_bytes);

  server.Get("/healthz", probe(pages.health_check));
  server.Get("/readyz", probe(pages.readiness_check));
  server.Get("/metrics", [metrics = pages.metrics](const httplib::Request&, httplib::Response& response) {
    try {
      response.set_content(metrics(), "text/plain; version=0.0.4; charset=utf-8");
    } catch (const Error& error) {
      response.status = unavailable;
      response.set_content(error.what(), plain_text);
    }
  });
  server.Get("/", [](const httplib::Request&, httplib::Response& response) {
    response.set_content("Ocelli serves /metrics, /healthz and /readyz here.\n", plain_text);
  });

  if (address.port == 0) address_.port = server.bind_to_any_port(address.host);
  if (address.port == 0 ? address_.port < 0 : !server.bind_to_port(address.host, address.port)) {
    require_free(address, "HTTP");
    throw Error(ErrorCode::unavailable, "cannot listen on " + address.text() + " for HTTP");
  }
  impl_->listening = std::async(std::launch::async, [&server] { return server.listen_after_bind(); });
  // stop() does nothing to a server that has not begun to run.
  while (!server.is_running()) {
    if (impl_->listening.wait_for(std::chrono::milliseconds(1)) == std::future_status::ready) break;
  }
}

HttpServer::~HttpServer() {
  impl_->server.stop();
  impl_->listening.wait();
}

}  // namespace ocelli
