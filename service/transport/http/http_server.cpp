// Asio and Beast are slow to compile, so no other file includes them.
#include "service/transport/http/http_server.h"

#include <utility>  // which Boost 1.74 uses without including it

// ThreadSanitizer has no fences. None is needed, as other threads reach the loop only through its mutex.
#define BOOST_ASIO_DISABLE_FENCED_BLOCK
// Boost 1.74 does not see that Clang has standard coroutines.
#define BOOST_ASIO_HAS_CO_AWAIT 1

#include <absl/cleanup/cleanup.h>
#include <fmt/core.h>
#include <glib.h>
#include <poll.h>
#include <spdlog/spdlog.h>

#include <boost/asio/co_spawn.hpp>
#include <boost/asio/detached.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/redirect_error.hpp>
#include <boost/asio/ssl/stream.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/use_awaitable.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/string_body.hpp>
#include <future>
#include <limits>
#include <list>
#include <optional>
#include <thread>

#include "service/model/text.h"
#include "service/transport/access/tls.h"
#include "vision/time.h"

namespace ocelli {
namespace {

namespace asio = boost::asio;
namespace http = boost::beast::http;
using namespace std::chrono_literals;
using asio::awaitable;
using asio::use_awaitable;
using asio::ip::tcp;
using boost::system::error_code;
using boost::system::system_error;
using Clock = Instant::clock;

constexpr std::size_t read_bytes = 16 << 10;
constexpr std::size_t max_line_bytes = 8 << 10;
constexpr auto linger_limit = 2s;
constexpr auto stop_grace = 1s;

// For an operation that is awaited, and is not to throw.
auto failing_into(error_code& error) {
  return asio::redirect_error(use_awaitable, error);
}

awaitable<void> pause_for(Clock::duration span) {
  asio::steady_timer timer(co_await asio::this_coro::executor, span);
  co_await timer.async_wait(use_awaitable);
}

// A client's socket, with or without TLS, on which every wait has a deadline. The loop's thread calls it.
class ClientSocket : public std::enable_shared_from_this<ClientSocket> {
 public:
  ClientSocket(tcp::socket socket, Clock::duration patience)
      : socket_(std::move(socket)), timer_(socket_.get_executor()), patience_(patience) {
    fcntl(socket_.native_handle(), F_SETFD, FD_CLOEXEC);
    const auto set = [&](int level, int option, int value) {
      setsockopt(socket_.native_handle(), level, option, &value, sizeof value);
    };
    set(IPPROTO_TCP, TCP_NODELAY, 1);
    // Ends the stream of a subscriber that vanished without closing its connection.
    set(SOL_SOCKET, SO_KEEPALIVE, 1);
    set(IPPROTO_TCP, TCP_KEEPIDLE, 30);
    set(IPPROTO_TCP, TCP_KEEPINTVL, 10);
    set(IPPROTO_TCP, TCP_USER_TIMEOUT, 60'000);
  }

  // Shakes hands if that is what the client starts with.
  awaitable<void> negotiate(const ServerTls& tls) {
    shut_at(request_deadline_, tcp::socket::shutdown_receive);
    char first = 0;
    co_await socket_.async_receive(asio::buffer(&first, 1), tcp::socket::message_peek, use_awaitable);
    if (first != SSL3_RT_HANDSHAKE) co_return;
    SSL_CTX_up_ref(tls.context());  // for `context` to release; the stream takes a reference of its own
    asio::ssl::context context(tls.context());
    tls_.emplace(socket_, context);
    co_await tls_->async_handshake(asio::ssl::stream_base::server, use_awaitable);
  }

  void describe_client(HttpRequest& request) {
    error_code reset;
    const auto peer = socket_.remote_endpoint(reset);
    request.peer = {peer.address().to_string(), peer.port()};
    request.encrypted = tls_.has_value();
    const X509* certificate = tls_ ? SSL_get0_peer_certificate(tls_->native_handle()) : nullptr;
    if (certificate != nullptr && SSL_get_verify_result(tls_->native_handle()) == X509_V_OK) {
      request.certificate_name = common_name(*certificate);
    }
  }

  // Throws at the end of the input, which also comes when the time for the request is up.
  awaitable<std::size_t> read_some(asio::mutable_buffer into) {
    shut_at(request_deadline_, tcp::socket::shutdown_receive);
    auto reading =
        tls_ ? tls_->async_read_some(into, use_awaitable) : socket_.async_read_some(into, use_awaitable);
    const std::size_t count = co_await std::move(reading);
    timer_.expires_at(Instant::max());
    co_return count;
  }

  // False once the client is gone, or has stopped reading.
  awaitable<bool> write(std::string_view bytes) {
    error_code error;
    while (!bytes.empty() && !error) {
      shut_at(Clock::now() + patience_, tcp::socket::shutdown_both);
      const asio::const_buffer rest(bytes.data(), bytes.size());
      auto writing = tls_ ? tls_->async_write_some(rest, failing_into(error))
                          : socket_.async_write_some(rest, failing_into(error));
      bytes.remove_prefix(co_await std::move(writing));
    }
    timer_.expires_at(Instant::max());
    if (error) shut(tcp::socket::shutdown_both);
    co_return !error;
  }

  // Ends the reply, and waits a moment for the client to hang up: closing a socket with unread input resets
  // it, and the client would lose the refusal that it was sent.
  awaitable<void> finish() {
    const Instant deadline = Clock::now() + linger_limit;
    shut_at(deadline, tcp::socket::shutdown_both);
    error_code error;
    if (tls_) co_await tls_->async_shutdown(failing_into(error));
    socket_.shutdown(tcp::socket::shutdown_send, error);
    std::string ignored(read_bytes, '\0');
    while (!error && Clock::now() < deadline)
      co_await socket_.async_read_some(asio::buffer(ignored), failing_into(error));
  }

  // Fails the wait in progress, and later ones. The descriptor stays open, as a job may be looking at it.
  void shut(tcp::socket::shutdown_type direction) {
    error_code ignored;
    socket_.shutdown(direction, ignored);
    socket_.cancel(ignored);
  }

  // Any thread may call this one.
  bool hung_up() {
    pollfd wanted{socket_.native_handle(), POLLRDHUP, 0};
    return poll(&wanted, 1, 0) > 0;
  }

 private:
  void shut_at(Instant deadline, tcp::socket::shutdown_type direction) {
    timer_.expires_at(deadline);
    timer_.async_wait([weak = weak_from_this(), direction](error_code cancelled) {
      // A timer that has fired cannot be cancelled, so the deadline may have moved since.
      const auto self = weak.lock();
      if (!cancelled && self && self->timer_.expiry() <= Clock::now()) self->shut(direction);
    });
  }

  tcp::socket socket_;
  std::optional<asio::ssl::stream<tcp::socket&>> tls_;
  asio::steady_timer timer_;
  Clock::duration patience_;
  Instant request_deadline_ = Clock::now() + patience_;
};

std::string head_of(int status, const HttpHeaders& headers, const std::string& framing) {
  const std::string reason(http::obsolete_reason(http::int_to_status(status)));
  auto head = fmt::format("HTTP/1.1 {} {}\r\nConnection: close\r\n{}\r\n", status, reason, framing);
  for (const auto& [name, value] : headers) head += fmt::format("{}: {}\r\n", name, value);
  return head + "\r\n";
}

std::string chunk_of(std::string_view bytes) {
  return fmt::format("{:x}\r\n{}\r\n", bytes.size(), bytes);
}

// A path with a bad escape stays as it is, and names nothing.
std::string path_of(const std::string& target) {
  const std::string escaped(target.substr(0, target.find_first_of("?#")));
  const std::unique_ptr<char, decltype(&g_free)> path(g_uri_unescape_string(escaped.c_str(), nullptr),
                                                      &g_free);
  return path ? path.get() : escaped;
}

std::string query_of(std::string_view target) {
  target = target.substr(0, target.find('#'));
  const auto mark = target.find('?');
  return std::string(mark == std::string_view::npos ? "" : target.substr(mark + 1));
}

std::pair<int, const char*> limit_of(HttpUse use, const HttpLimits& limits) {
  if (use == HttpUse::call) return {limits.calls, "calls"};
  if (use == HttpUse::stream) return {limits.streams, "streams"};
  if (use == HttpUse::link) return {limits.links, "links"};
  return {limits.files, "files"};
}

HttpError bad_head(int status) {
  return {status, "the request is not HTTP, or its head is too long or came too slowly"};
}

class Connection;

// What the connections of one server share. Only the loop's thread changes it.
struct ConnectionPool {
  const HttpHandler& handler;
  HttpLimits limits;
  Address address;
  std::list<Connection*> open;  // oldest first, and without those that were dropped
  int admitting = 0;            // with those that were dropped
};

// One request and its response. The loop's thread calls it.
class Connection {
 public:
  Connection(tcp::socket socket, ConnectionPool& pool)
      : loop_(socket.get_executor()),
        socket_(std::make_shared<ClientSocket>(std::move(socket), pool.limits.patience)),
        pool_(pool) {
    if (std::ssize(pool.open) >= pool.limits.connections) {
      (*std::ranges::find(pool.open, false, &Connection::in_job))->drop();
    }
    pool.open.push_back(this);
  }
  ~Connection() { pool_.open.remove(this); }
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;

  bool in_job() const { return use_.has_value(); }

  void drop() {
    socket_->shut(tcp::socket::shutdown_both);
    pool_.open.remove(this);
  }

  static awaitable<void> serve(std::unique_ptr<Connection> self) {
    try {
      co_await self->respond();
    } catch (const std::exception& failure) {
      spdlog::warn("an HTTP request was dropped: {}", printable(failure.what()));
    }
  }

 private:
  // Of a response that a job has begun.
  enum class Framing { none, chunks, file };

  awaitable<void> respond() {
    HttpResponse response;
    try {
      response = co_await answer();
    } catch (const std::exception& failure) {
      response = pool_.handler.refuse(failure);
    }
    // A client that has sent nothing, or has failed its handshake, has asked nothing.
    if (parser_.got_some()) co_await write(response);
    use_.reset();
    co_await socket_->finish();
  }

  awaitable<HttpResponse> answer() {
    const auto tls = pool_.handler.tls();
    if (tls) co_await socket_->negotiate(*tls);
    co_await read_head();
    auto routed = pool_.handler.route(request_);
    if (auto* response = std::get_if<HttpResponse>(&routed)) co_return std::move(*response);
    const HttpJob job = co_await admit(std::get<HttpAdmission>(routed));
    // A GET may need no credentials, and strangers must not fill the memory with bodies.
    if (request_.verb == "POST") co_await read_body();
    begin(job.use);
    std::packaged_task<HttpResponse()> task([&] { return run_on_this_thread(job); });
    co_await run_on_new_thread(task);
    co_return task.get_future().get();
  }

  awaitable<HttpJob> admit(const HttpAdmission& admission) {
    if (pool_.admitting >= pool_.limits.connections) {
      throw Error(ErrorCode::resource_exhausted, "too many requests wait to be admitted; try again later");
    }
    std::packaged_task<HttpJob()> task(admission);
    ++pool_.admitting;
    const absl::Cleanup admitted = [this] { --pool_.admitting; };
    co_await run_on_new_thread(task);
    co_return task.get_future().get();
  }

  // Reads until the head is whole, or else the body, but no more than `allowance`.
  awaitable<error_code> parse(std::size_t allowance) {
    const bool head = !parser_.is_header_done();
    error_code error;
    while (head ? !parser_.is_header_done() : !parser_.is_done()) {
      if (unread_.size() > 0 && !error) {
        unread_.consume(parser_.put(unread_.data(), error));
        if (error && error != http::error::need_more) co_return error;
        continue;
      }
      if (allowance == 0) co_return http::error::buffer_overflow;
      try {
        const auto count = co_await socket_->read_some(unread_.prepare(std::min(allowance, read_bytes)));
        unread_.commit(count);
        allowance -= count;
        error.clear();
      } catch (const system_error& failure) {
        co_return failure.code();
      }
    }
    co_return error_code();
  }

  awaitable<void> read_head() {
    parser_.header_limit(pool_.limits.head_bytes);
    parser_.body_limit(std::numeric_limits<std::uint64_t>::max());  // until its caller has been admitted
    const error_code error = co_await parse(pool_.limits.head_bytes);
    if (error) throw bad_head(400);
    const auto& head = parser_.get();
    if (head.target().size() > max_line_bytes) throw bad_head(414);
    request_.verb = std::string(head.method_string());
    request_.path = path_of(std::string(head.target()));
    request_.query = query_of(std::string(head.target()));
    for (const auto& field : head) {
      if (field.name_string().size() + field.value().size() > max_line_bytes) throw bad_head(400);
      request_.headers.emplace(lower_case(std::string(field.name_string())), std::string(field.value()));
    }
    request_.listener = pool_.address;
    socket_->describe_client(request_);
  }

  awaitable<void> read_body() {
    const std::size_t most = pool_.limits.body_bytes;
    const auto too_long = [most] {
      return HttpError(413, fmt::format("a request may have at most {} bytes", most),
                       ErrorCode::resource_exhausted);
    };
    if (parser_.content_length().value_or(0) > most) throw too_long();
    if (lower_case(request_.header("expect")) == "100-continue") {
      co_await socket_->write("HTTP/1.1 100 Continue\r\n\r\n");
    }
    parser_.body_limit(most);
    const error_code error = co_await parse(2 * most);  // with room for the framing of chunks
    if (error == http::error::body_limit || error == http::error::buffer_overflow) throw too_long();
    if (!error) co_return;
    throw HttpError(400, fmt::format("the request's body is malformed, or did not all come within {} s",
                                     pool_.limits.patience.count()));
  }

  void begin(HttpUse use) {
    if (std::ranges::count(pool_.open, this) == 0) {
      throw Error(ErrorCode::unavailable, "the connection was dropped");
    }
    const auto [limit, name] = limit_of(use, pool_.limits);
    if (std::ranges::count(pool_.open, std::optional(use), &Connection::use_) >= limit) {
      throw Error(
          ErrorCode::resource_exhausted,
          fmt::format("{} {} are open over HTTP already, which is the limit; try again later", limit, name));
    }
    use_ = use;
  }

  template <typename Result>
  awaitable<void> run_on_new_thread(std::packaged_task<Result()>& task) {
    asio::steady_timer done(loop_, Instant::max());
    const std::jthread thread([&] {
      task();
      asio::post(loop_, [&done] { done.cancel(); });
    });
    error_code cancelled;
    co_await done.async_wait(failing_into(cancelled));
  }

  // The job's thread calls this one, while the connection waits for that thread.
  HttpResponse run_on_this_thread(const HttpJob& job) {
    const auto send = [this](std::string_view bytes) {
      const auto sent = std::make_shared<std::promise<bool>>();
      asio::co_spawn(loop_, socket_->write(bytes),
                     [sent](const std::exception_ptr& /*failure*/, bool whole) { sent->set_value(whole); });
      return sent->get_future().get();
    };
    const auto begin_stream = [&](const HttpHeaders& headers) {
      framing_ = Framing::chunks;
      send(head_of(200, headers, "Transfer-Encoding: chunked"));
    };
    const auto begin_file = [&](int status, const HttpHeaders& headers, std::int64_t length) {
      framing_ = Framing::file;
      send(head_of(status, headers, fmt::format("Content-Length: {}", length)));
    };
    const auto write_part = [&](std::string_view bytes) {
      return framing_ == Framing::file ? send(bytes) : send(chunk_of(bytes));
    };
    return job.run(parser_.get().body(),
                   {begin_stream, write_part, [this] { return socket_->hung_up(); }, begin_file});
  }

  awaitable<void> write(const HttpResponse& response) {
    if (framing_ == Framing::file) co_return;
    std::string bytes;
    if (framing_ == Framing::chunks) {
      if (!response.body.empty()) bytes = chunk_of(response.body);
      bytes += chunk_of("");
    } else {
      bytes =
          head_of(response.status, response.headers, fmt::format("Content-Length: {}", response.body.size()));
      if (request_.verb != "HEAD") bytes += response.body;
    }
    co_await socket_->write(bytes);
  }

  asio::any_io_executor loop_;
  std::shared_ptr<ClientSocket> socket_;
  ConnectionPool& pool_;
  std::optional<HttpUse> use_;  // while it is in a job
  boost::beast::flat_buffer unread_;
  http::request_parser<http::string_body> parser_;
  HttpRequest request_;
  Framing framing_ = Framing::none;
};

tcp::acceptor listen_on(asio::io_context& loop, const Address& address) {
  error_code error;
  for (const auto& found : tcp::resolver(loop).resolve(address.host, std::to_string(address.port),
                                                       tcp::resolver::passive, error)) {
    try {
      tcp::acceptor acceptor(loop, found.endpoint());
      fcntl(acceptor.native_handle(), F_SETFD, FD_CLOEXEC);
      return acceptor;
    } catch (const system_error& failure) {
      error = failure.code();
    }
  }
  require_free(address, "HTTP");
  throw Error(ErrorCode::unavailable,
              fmt::format("cannot listen on {} for HTTP: {}", address.text(), error.message()));
}

}  // namespace

std::string HttpRequest::header(const std::string& name) const {
  return headers.contains(name) ? headers.lower_bound(name)->second : "";
}

class HttpServer::Impl {
 public:
  Impl(const Address& address, const HttpHandler& handler, HttpLimits limits)
      : pool_{handler, limits, address}, acceptor_(listen_on(loop_, address)) {
    pool_.address.port = acceptor_.local_endpoint().port();
    asio::co_spawn(loop_, serve(), asio::detached);
    thread_ = std::jthread([this] { loop_.run(); });
  }

  // The loop ends with its last connection.
  void stop() {
    asio::post(loop_, [this] { acceptor_.close(); });
    thread_.join();
  }

  const Address& address() const { return pool_.address; }

 private:
  awaitable<void> serve() {
    while (acceptor_.is_open()) {
      error_code error;
      tcp::socket socket(loop_);
      co_await acceptor_.async_accept(socket, failing_into(error));
      if (!error) {
        asio::co_spawn(loop_, Connection::serve(std::make_unique<Connection>(std::move(socket), pool_)),
                       asio::detached);
      } else if (acceptor_.is_open()) {
        co_await pause_for(10ms);  // for a descriptor to become free
      }
    }
    const Instant deadline = Clock::now() + stop_grace;
    while (std::ranges::any_of(pool_.open, &Connection::in_job) && Clock::now() < deadline) {
      co_await pause_for(10ms);
    }
    while (!pool_.open.empty()) pool_.open.front()->drop();
  }

  ConnectionPool pool_;
  asio::io_context loop_;
  tcp::acceptor acceptor_;
  std::jthread thread_;
};

HttpServer::HttpServer(const Address& address, const HttpHandler& handler, HttpLimits limits)
    : impl_(std::make_unique<Impl>(address, handler, limits)) {}

HttpServer::~HttpServer() {
  impl_->stop();
}

const Address& HttpServer::address() const {
  return impl_->address();
}

}  // namespace ocelli
