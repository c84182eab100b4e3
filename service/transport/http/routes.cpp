#include "service/transport/http/routes.h"

#include <httplib.h>
#include <spdlog/spdlog.h>

#include "service/model/error_status.h"
#include "service/model/text.h"
#include "service/transport/access/gate.h"
#include "service/transport/access/hosts.h"
#include "service/transport/access/socket_owner.h"
#include "service/transport/http/connection.h"
#include "service/transport/http/json_api.h"

namespace ocelli {
namespace {

using httplib::Request;
using httplib::Response;
using Use = Seating::Use;

constexpr std::size_t max_head_bytes = 32 << 10;
constexpr std::string_view api_prefix = "/api/v1/";
constexpr const char* plain_text = "text/plain; charset=utf-8";
constexpr const char* json_type = "application/json";

const httplib::Headers& protective_headers() {
  static const httplib::Headers headers = {
      {"Content-Security-Policy",
       "default-src 'self'; img-src 'self' data: blob:; media-src 'self' data: blob:; object-src 'none'; "
       "base-uri 'none'; form-action 'none'; frame-ancestors 'none'"},
      {"Cross-Origin-Opener-Policy", "same-origin"},
      {"Cross-Origin-Resource-Policy", "same-origin"},
      {"X-Content-Type-Options", "nosniff"},
      {"Referrer-Policy", "same-origin"},
      {"Cache-Control", "no-store"}};
  return headers;
}

// A failure for which HTTP has a closer status than the canonical one.
struct HttpError : Error {
  HttpError(int http_status, const std::string& message, ErrorCode error = ErrorCode::invalid_argument)
      : Error(error, message), status(http_status) {}
  int status;
};

void refuse(const std::exception& failure, Response& response) {
  const auto* exact = dynamic_cast<const HttpError*>(&failure);
  response.status = exact != nullptr ? exact->status : canonical_code(failure).http_status;
  if (response.status == 401) response.set_header("WWW-Authenticate", "Bearer realm=\"ocelli\"");
  response.set_content(error_json(failure, response.status), json_type);
}

void require_verb(const Request& request, const std::string& verb, Response& response) {
  if (request.method == verb || (verb == "GET" && request.method == "HEAD")) return;
  response.set_header("Allow", verb == "GET" ? "GET, HEAD" : verb);
  throw HttpError(405, fmt::format("{} takes {}", quote(request.path), verb));
}

// A browser says which site a request comes from, and a page cannot make it lie.
void require_own_page(const Request& request) {
  const auto site = request.get_header_value("Sec-Fetch-Site");
  const bool foreign = request.has_header("Origin") ? !is_same_origin(request.get_header_value("Origin"),
                                                                      request.get_header_value("Host"))
                                                    : site == "same-site" || site == "cross-site";
  if (foreign) throw Error(ErrorCode::permission_denied, "a web page from another origin may not call this");
}

void require_json(const Request& request) {
  const auto type = lower_case(request.get_header_value("Content-Type"));
  // A browser lets any page send the other types without asking. A compressed body could be of any size.
  if (type.substr(0, type.find_first_of("; ")) != json_type || request.has_header("Content-Encoding")) {
    throw HttpError(415, "a call needs 'Content-Type: application/json', and a body that is not compressed");
  }
}

void answer_probe(const std::string& problem, Response& response) {
  response.status = problem.empty() ? 200 : 503;
  response.set_content((problem.empty() ? "ok" : problem) + "\n", plain_text);
}

class ConnectionStream final : public httplib::Stream {
 public:
  explicit ConnectionStream(HttpConnection& connection) : connection_(connection) {}

  bool is_readable() const override { return true; }
  bool is_writable() const override { return true; }
  ssize_t read(char* data, std::size_t size) override { return connection_.read(data, size); }
  ssize_t write(const char* data, std::size_t size) override {
    return connection_.write({data, size}) ? static_cast<ssize_t>(size) : -1;
  }
  void get_remote_ip_and_port(std::string& /*ip*/, int& /*port*/) const override {}
  void get_local_ip_and_port(std::string& /*ip*/, int& /*port*/) const override {}
  socket_t socket() const override { return connection_.socket(); }

 private:
  HttpConnection& connection_;
};

// One request and its reply, with cpp-httplib to parse the one and write the other. A connection serves no
// second request, so the unread body of a refused one can never pass for it.
class Exchange final : httplib::Server {
 public:
  Exchange(Seating::Seat& seat, const HttpPages& pages, const Gate& gate, const Address& listener)
      : seat_(seat), pages_(pages), gate_(gate), listener_(listener), connection_(seat.socket()) {
    set_default_headers(protective_headers());
    set_exception_handler([](const Request&, Response& response, const std::exception_ptr& thrown) {
      try {
        std::rethrow_exception(thrown);
      } catch (const std::exception& failure) {
        refuse(failure, response);
      }
    });
    set_error_handler(Handler([](const Request&, Response& response) {
      if (!response.body.empty()) return;
      refuse(
          HttpError(response.status, "the request is not HTTP, or its head is too long or came too slowly"),
          response);
    }));
    set_pre_routing_handler([this](const Request& request, Response& response) {
      return route(request, response) ? HandlerResponse::Handled : HandlerResponse::Unhandled;
    });
  }

  void run() {
    if (const auto tls = gate_.access().tls(); !tls || connection_.negotiate(*tls)) {
      connection_.allow(max_head_bytes);
      ConnectionStream stream(connection_);
      bool closed = false;
      process_request(stream, true, closed, simplify);
    }
    finish();
  }

 private:
  static void simplify(Request& request) {
    request.ranges.clear();
    // The library would choose Brotli at its best, which takes seconds for a megabyte.
    const bool gzip =
        request.method == "GET" && request.get_header_value("Accept-Encoding").starts_with("gzip");
    request.headers.erase("Accept-Encoding");
    if (gzip) request.set_header("Accept-Encoding", "gzip");
    // It would also wait for a body that was not announced.
    if (!request.has_header("Content-Length") && !request.has_header("Transfer-Encoding")) {
      request.set_header("Content-Length", "0");
    }
  }

  void finish() {
    seat_.use_for(Use::waiting);
    connection_.finish();
  }

  Credentials credentials_of(const Request& request) const {
    return {request.get_header_value("Authorization"), connection_.certificate_name(),
            "http " + connection_.peer().text(),
            [this] { return connection_owner(connection_.peer(), listener_); }};
  }

  // False for a call of the API, whose body the library gives only to a registered handler.
  bool route(const Request& request, Response& response) {
    if (request.path == "/healthz" || request.path == "/readyz") {
      require_verb(request, "GET", response);
      answer_probe(request.path == "/healthz" ? pages_.health_check() : pages_.readiness_check(), response);
      return true;
    }
    require_own_host(request);
    if (request.path.starts_with(api_prefix)) {
      expect_call(request, response);
      return false;
    }
    require_verb(request, "GET", response);
    if (request.path == "/metrics") {
      answer_metrics(request, response);
    } else {
      answer_file(request.path, response);
    }
    return true;
  }

  void require_own_host(const Request& request) const {
    if (gate_.access().tls() && !connection_.encrypted()) {
      throw Error(ErrorCode::invalid_argument, "this port uses TLS; ask with https://");
    }
    const auto host = request.get_header_value("Host");
    if (request.get_header_value_count("Host") != 1 || !gate_.access().is_own_host(host)) {
      throw Error(ErrorCode::permission_denied,
                  fmt::format("the service does not answer under the host {}; if that is its name, add it to "
                              "allowed_hosts or give --allow-host",
                              quote(host)));
    }
  }

  void answer_metrics(const Request& request, Response& response) {
    require_own_page(request);
    if (gate_.access().has_users()) gate_.admit(credentials_of(request), Role::viewer, "/metrics");
    seat_.use_for(Use::call);
    response.set_content(pages_.metrics(), "text/plain; version=0.0.4; charset=utf-8");
  }

  void answer_file(const std::string& path, Response& response) const {
    if (const auto file = pages_.files ? pages_.files(path) : std::nullopt) {
      return response.set_content(file->content.data(), file->content.size(), std::string(file->type));
    }
    throw Error(ErrorCode::not_found,
                fmt::format("there is no {}; this port serves /api/v1/, /metrics, /healthz and /readyz",
                            quote(path)));
  }

  void expect_call(const Request& request, Response& response) {
    require_own_page(request);
    const auto name = request.path.substr(api_prefix.size());
    const auto* method = find_method(name);
    if (method == nullptr) {
      throw Error(ErrorCode::not_found,
                  "the API has no call " + quote(name) + "; one of them is ListCameras");
    }
    require_verb(request, "POST", response);
    require_json(request);
    Post(request.path,
         [this, method](const Request& call, Response& reply, const httplib::ContentReader& body) {
           answer_call(*method, call, body, reply);
         });
  }

  std::string read_body(const Request& request, const httplib::ContentReader& reader) {
    const auto too_long = [] {
      return HttpError(413, fmt::format("a request may have at most {} bytes", max_request_bytes),
                       ErrorCode::resource_exhausted);
    };
    if (request.get_header_value<std::uint64_t>("Content-Length") > max_request_bytes) throw too_long();
    // With room for the framing of chunks.
    connection_.allow(std::size_t{2} * max_request_bytes);
    std::string body;
    const bool whole = reader([&](const char* data, std::size_t size) {
      return body.append(data, size).size() <= max_request_bytes;
    });
    if (body.size() > max_request_bytes || connection_.overran()) throw too_long();
    if (!whole) {
      throw HttpError(400, fmt::format("the request's body is malformed, or did not all come within {} s",
                                       HttpConnection::patience.count()));
    }
    return body;
  }

  // The library asks for a streamed body only after it has sent the status, which here the call decides. So a
  // stream is written directly, and the library's own reply goes nowhere.
  void begin_stream() {
    std::string head =
        "HTTP/1.1 200 OK\r\nContent-Type: application/x-ndjson\r\nTransfer-Encoding: chunked\r\n"
        "Connection: close\r\nX-Accel-Buffering: no\r\n";
    for (const auto& [name, value] : protective_headers()) head += fmt::format("{}: {}\r\n", name, value);
    connection_.write(head + "\r\n");
    streaming_ = true;
  }

  bool write_chunk(const std::string& bytes) {
    return connection_.write(fmt::format("{:x}\r\n{}\r\n", bytes.size(), bytes));
  }

  void answer_call(const Method& method, const Request& request, const httplib::ContentReader& reader,
                   Response& response) {
    const auto read = [&] {
      auto body = read_body(request, reader);
      seat_.use_for(method.descriptor->server_streaming() ? Use::stream : Use::call);
      return body;
    };
    const auto send = [&](const std::string& json) {
      if (streaming_) return write_chunk(json);
      response.set_content(json, json_type);
      return true;
    };
    call_with_json(gate_, method, credentials_of(request),
                   {read, [&] { begin_stream(); }, send, [&] { return connection_.hung_up(); }});
    if (!streaming_) return;
    write_chunk("");
    finish();
  }

  Seating::Seat& seat_;
  const HttpPages& pages_;
  const Gate& gate_;
  const Address& listener_;
  HttpConnection connection_;
  bool streaming_ = false;
};

}  // namespace

void serve_request(Seating::Seat& seat, const HttpPages& pages, const Gate& gate, const Address& listener) {
  try {
    Exchange(seat, pages, gate, listener).run();
  } catch (const std::exception& failure) {
    spdlog::warn("an HTTP request was dropped: {}", printable(failure.what()));
  }
}

}  // namespace ocelli
