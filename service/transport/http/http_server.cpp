#include "service/transport/http/http_server.h"

#include <httplib.h>

#include <future>

#include "service/transport/access/gate.h"
#include "service/transport/http/routes.h"
#include "vision/error.h"

namespace ocelli {

// cpp-httplib accepts the connections. Its own pool would give a silent client a thread for as long as it
// liked, so they are passed on.
struct HttpServer::Impl final : httplib::Server {
  Impl(Api& api, const Access& access, HttpPages given, const Address& listener)
      : gate(api, access),
        pages(std::move(given)),
        seating([this, &listener](Seating::Seat& seat) { serve_request(seat, pages, gate, listener); }) {
    new_task_queue = [] { return new httplib::ThreadPool(1); };
    // The default is SO_REUSEPORT, with which a second process would share the port silently.
    set_socket_options([](socket_t socket) {
      const int on = 1;
      setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
    });
  }

  bool process_and_close_socket(socket_t socket) override {
    seating.adopt(socket);
    return true;
  }

  void start() {
    // The library's backlog of 5 makes a burst of connections wait a second for each retry.
    ::listen(svr_sock_, SOMAXCONN);
    listening = std::async(std::launch::async, [this] { return listen_after_bind(); });
    // stop() does nothing to a server that has not begun to run.
    while (!is_running()) {
      if (listening.wait_for(std::chrono::milliseconds(1)) == std::future_status::ready) break;
    }
  }

  Gate gate;
  HttpPages pages;
  Seating seating;
  std::future<bool> listening;
};

HttpServer::HttpServer(const Address& address, Api& api, const Access& access, HttpPages pages)
    : address_(address), impl_(std::make_unique<Impl>(api, access, std::move(pages), address_)) {
  if (address.port == 0) address_.port = impl_->bind_to_any_port(address.host);
  if (address.port == 0 ? address_.port < 0 : !impl_->bind_to_port(address.host, address.port)) {
    require_free(address, "HTTP");
    throw Error(ErrorCode::unavailable, "cannot listen on " + address.text() + " for HTTP");
  }
  impl_->start();
}

HttpServer::~HttpServer() {
  impl_->stop();
  impl_->listening.wait();
}

}  // namespace ocelli
