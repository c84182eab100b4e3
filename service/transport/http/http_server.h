#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <variant>

#include "service/model/address.h"
#include "vision/error.h"

namespace ocelli {

class ServerTls;

using HttpHeaders = std::multimap<std::string, std::string>;

// The head of a request, and who sent it.
struct HttpRequest {
  std::string verb;
  std::string path;     // decoded, and without the query
  std::string query;    // as it was sent, without the question mark
  HttpHeaders headers;  // named in lower case
  Address peer;
  Address listener;
  bool encrypted = false;
  std::string certificate_name;  // of a client certificate that was verified

  // The first of that name, or empty.
  std::string header(const std::string& name) const;
};

struct HttpResponse {
  int status = 200;
  HttpHeaders headers;
  std::string body;
};

// A failure for which HTTP has a closer status than the canonical one.
struct HttpError : Error {
  HttpError(int http_status, const std::string& message, ErrorCode error = ErrorCode::invalid_argument,
            HttpHeaders further = {})
      : Error(error, message), status(http_status), headers(std::move(further)) {}

  int status;
  HttpHeaders headers;
};

// What a job can do with its connection before it returns. Writing blocks until the client has taken it.
struct HttpStream {
  std::function<void(const HttpHeaders&)> begin;  // with status 200
  std::function<bool(std::string_view)> write;    // false once the client is gone, or has stopped reading
  std::function<bool()> gone;
  // In place of begin(), for a body of known length. Only write() adds to that body, so a failure cuts it
  // short and cannot pass for a part of it.
  std::function<void(int status, const HttpHeaders&, std::int64_t length)> begin_file;
};

// Each has a limit of its own, so that none can starve another.
enum class HttpUse { call, stream, file, link };

// Work that may block. It gets a thread once the whole body has come. Only that of a POST is read.
struct HttpJob {
  // If it has begun a stream, the body of its response, or of the refusal of what it throws, ends that.
  std::function<HttpResponse(const std::string& body, const HttpStream& stream)> run;
  HttpUse use = HttpUse::call;
};

// Decides whether the caller may have a job, before any of the body is read. It may block, on a look-up of
// the socket's owner or on the audit log, so it gets a thread too. What it throws is refused.
using HttpAdmission = std::function<HttpJob()>;

// What a server serves. Its own thread calls all three, so none may block.
class HttpHandler {
 public:
  virtual ~HttpHandler() = default;

  // For a new connection. Null without TLS. With it, a client may still speak plain HTTP.
  virtual std::shared_ptr<const ServerTls> tls() const = 0;
  // What it throws is refused.
  virtual std::variant<HttpResponse, HttpAdmission> route(const HttpRequest& request) const = 0;
  virtual HttpResponse refuse(const std::exception& failure) const = 0;
};

struct HttpLimits {
  // When there are this many, the oldest that is in no job makes way. Calls, streams, files and links
  // together are fewer, so whatever others hold open, a health probe is answered.
  int connections = 416;
  int calls = 64;
  int streams = 128;
  int files = 32;
  int links = 160;  // most of which only wait for their file
  std::size_t head_bytes = 32 << 10;
  std::size_t body_bytes = 1 << 20;
  // For the handshake and the whole request together, and for each wait until the client takes more.
  std::chrono::seconds patience{10};
};

// Serves HTTP/1.1 for as long as it lives. One thread reads and writes every connection, so a client that is
// idle or slow holds none. A connection serves one request, so the unread body of a refused one can never
// pass for the next. Any thread may call it.
class HttpServer {
 public:
  // Throws `unavailable` if it cannot listen.
  HttpServer(const Address& address, const HttpHandler& handler, HttpLimits limits = {});
  // Gives jobs a moment, then drops every connection and waits for them to notice.
  ~HttpServer();

  const Address& address() const;  // with the port that it got

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace ocelli
