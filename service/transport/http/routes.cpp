#include "service/transport/http/routes.h"

#include <fmt/core.h>
#include <google/protobuf/io/gzip_stream.h>
#include <google/protobuf/io/zero_copy_stream_impl_lite.h>
#include <google/protobuf/wrappers.pb.h>

#include "service/model/error_status.h"
#include "service/model/json.h"
#include "service/model/text.h"
#include "service/transport/access/authorized_call.h"
#include "service/transport/access/hosts.h"
#include "service/transport/access/socket_owner.h"
#include "service/transport/console/files.h"
#include "service/transport/http/evidence_address.h"
#include "service/transport/http/file_reply.h"
#include "service/transport/http/link_reply.h"

namespace ocelli {
namespace {

constexpr std::string_view api_prefix = "/api/v1/";
constexpr std::string_view pass_path = "/evidence/pass";
constexpr std::string_view json_type = "application/json";

static_assert(HttpLimits().body_bytes == max_request_bytes);

HttpHeaders safety_headers() {
  return {{"Content-Security-Policy",
           "default-src 'self'; img-src 'self' data: blob:; media-src 'self' data: blob:; object-src 'none'; "
           "base-uri 'none'; form-action 'none'; frame-ancestors 'none'"},
          {"Cross-Origin-Opener-Policy", "same-origin"},
          {"Cross-Origin-Resource-Policy", "same-origin"},
          {"X-Content-Type-Options", "nosniff"},
          {"Referrer-Policy", "same-origin"},
          {"Cache-Control", "no-store"}};
}

HttpHeaders headers_for(std::string_view content_type) {
  auto headers = safety_headers();
  headers.emplace("Content-Type", content_type);
  return headers;
}

// Compressed, if the client would rather have it so.
HttpResponse page(const HttpRequest& request, std::string_view content_type, std::string_view text) {
  namespace io = google::protobuf::io;
  if (!request.header("accept-encoding").starts_with("gzip")) {
    return {200, headers_for(content_type), std::string(text)};
  }
  HttpResponse response{200, headers_for(content_type)};
  response.headers.emplace("Content-Encoding", "gzip");
  io::StringOutputStream body(&response.body);
  io::GzipOutputStream gzip(&body);
  io::CodedOutputStream(&gzip).WriteRaw(text.data(), static_cast<int>(text.size()));
  gzip.Close();
  return response;
}

std::string json_value(const Message& message) {
  auto json = to_json(message, JsonLayout::one_line);
  json.pop_back();
  return json;
}

// {"error": {...}} as in Google's AIP-193, on one line.
std::string error_json(const std::exception& failure, int http_status) {
  const auto status = to_rpc_status(failure);
  google::protobuf::StringValue message;
  message.set_value(status.message());
  return fmt::format(R"({{"error":{{"code":{},"status":"{}","message":{},"details":[{}]}}}})"
                     "\n",
                     http_status, canonical_code(failure).name, json_value(message),
                     json_value(status.details(0)));
}

void require_verb(const HttpRequest& request, const std::string& verb) {
  if (request.verb == verb || (verb == "GET" && request.verb == "HEAD")) return;
  throw HttpError(405, fmt::format("{} takes {}", quote(request.path), verb), ErrorCode::invalid_argument,
                  {{"Allow", verb == "GET" ? "GET, HEAD" : verb}});
}

// A browser says which site a request comes from, and a page cannot make it lie.
void require_own_page(const HttpRequest& request) {
  const auto site = request.header("sec-fetch-site");
  const bool foreign = request.headers.contains("origin")
                           ? !is_same_origin(request.header("origin"), request.header("host"))
                           : site == "same-site" || site == "cross-site";
  if (foreign) throw Error(ErrorCode::permission_denied, "a web page from another origin may not call this");
}

void require_json(const HttpRequest& request) {
  const auto type = lower_case(request.header("content-type"));
  // A browser lets any page send the other types without asking. A compressed body could be of any size.
  if (type.substr(0, type.find_first_of("; ")) != json_type || request.headers.contains("content-encoding")) {
    throw HttpError(415, "a call needs 'Content-Type: application/json', and a body that is not compressed");
  }
}

Credentials credentials_of(const HttpRequest& request) {
  return {request.header("authorization"), request.certificate_name, "http " + request.peer.text(),
          [peer = request.peer, listener = request.listener] { return connection_owner(peer, listener); }};
}

// A stream is one reply a line. Its status is sent once it has subscribed, so a later failure is its last
// line.
HttpResponse run_with_json(const AuthorizedCall& call, Api& api, const std::string& body,
                           const HttpStream& stream) {
  HttpResponse response{200, headers_for(json_type)};
  bool streaming = false;
  const auto subscribed = [&] {
    auto headers = headers_for("application/x-ndjson");
    headers.emplace("X-Accel-Buffering", "no");
    stream.begin(headers);
    streaming = true;
  };
  const auto send = [&](const Message& reply) {
    auto json = to_json(reply, JsonLayout::one_line);
    if (streaming) return stream.write(json);
    response.body = std::move(json);
    return true;
  };
  call.run(api, [&](Message& request) { read_json(body, request); }, {send, stream.gone, subscribed});
  return response;
}

}  // namespace

std::variant<HttpResponse, HttpAdmission> HttpRoutes::route(const HttpRequest& request) const {
  if (request.path == "/healthz" || request.path == "/readyz") {
    require_verb(request, "GET");
    const auto problem = request.path == "/healthz" ? pages_.health_check() : pages_.readiness_check();
    return HttpResponse{problem.empty() ? 200 : 503, headers_for("text/plain; charset=utf-8"),
                        (problem.empty() ? "ok" : problem) + "\n"};
  }
  if (access_.tls() && !request.encrypted) {
    throw Error(ErrorCode::invalid_argument, "this port uses TLS; ask with https://");
  }
  // Neither its host nor the page that it is on gives a link any right, so neither is checked.
  if (!link_path(request, links_).empty()) {
    require_verb(request, "GET");
    return [this, request] { return admit_link(request, links_, api_, std::chrono::system_clock::now()); };
  }
  require_own_host(request);
  if (request.path.starts_with(api_prefix)) return [this, request] { return call(request); };
  if (request.path == pass_path) return [this, request] { return pass(request); };
  require_verb(request, "GET");
  if (request.path.starts_with(evidence_prefix)) return [this, request] { return evidence(request); };
  if (request.path == "/metrics") return [this, request] { return metrics(request); };
  if (const auto file = console_file(request.path)) return page(request, file->mime_type, file->bytes);
  throw Error(
      ErrorCode::not_found,
      fmt::format(
          "there is no {}; this port serves /api/v1/, /evidence/, /links/, /metrics, /healthz and /readyz",
          quote(request.path)));
}

HttpResponse HttpRoutes::refuse(const std::exception& failure) const {
  if (const auto* link = dynamic_cast<const LinkRefusal*>(&failure)) return link->response();
  HttpResponse response{canonical_code(failure).http_status, headers_for(json_type)};
  if (const auto* exact = dynamic_cast<const HttpError*>(&failure)) {
    response.status = exact->status;
    response.headers.insert(exact->headers.begin(), exact->headers.end());
  }
  if (response.status == 401) response.headers.emplace("WWW-Authenticate", "Bearer realm=\"ocelli\"");
  response.body = error_json(failure, response.status);
  return response;
}

void HttpRoutes::require_own_host(const HttpRequest& request) const {
  const auto host = request.header("host");
  if (request.headers.count("host") != 1 || !access_.is_own_host(host)) {
    throw Error(ErrorCode::permission_denied,
                fmt::format("the service does not answer under the host {}; if that is its name, add it to "
                            "allowed_hosts or give --allow-host",
                            quote(host)));
  }
}

HttpJob HttpRoutes::call(const HttpRequest& request) const {
  require_own_page(request);
  const auto name = request.path.substr(api_prefix.size());
  const Method* const method = find_method(name);
  if (method == nullptr) {
    throw Error(ErrorCode::not_found, "the API has no call " + quote(name) + "; one of them is ListCameras");
  }
  require_verb(request, "POST");
  require_json(request);
  const AuthorizedCall authorized(access_, *method, credentials_of(request));
  return {std::bind_front(run_with_json, authorized, std::ref(api_)),
          method->server_streaming() ? HttpUse::stream : HttpUse::call};
}

HttpJob HttpRoutes::evidence(const HttpRequest& request) const {
  require_own_page(request);
  const EvidenceAddress address(request.path, request.query);
  auto credentials = credentials_of(request);
  credentials.pass = find_pass(request.header("cookie"), address.tab(), std::chrono::system_clock::now());
  const AuthorizedCall authorized(access_, address.method(), std::move(credentials));
  const FileSource source = [this, authorized, address](const v1::ByteRange& range, const FileParts& parts) {
    const auto send = [&](const Message& reply) {
      const auto* video = dynamic_cast<const v1::ExportVideoResponse*>(&reply);
      return parts.send(video != nullptr ? video->part()
                                         : dynamic_cast<const v1::ReadEvidenceResponse&>(reply));
    };
    authorized.run(api_, [&](Message& asked) { address.fill(range, asked); }, {send, parts.gone});
  };
  const FileOptions options{safety_headers(), address.download(), address.version()};
  const auto run = [=](const std::string& /*body*/, const HttpStream& stream) {
    send_file(request, source, options, stream);
    return HttpResponse();
  };
  return {run, HttpUse::file};
}

// The cookie names no path, so the browser sends it only below /evidence, also where a proxy has put that.
HttpJob HttpRoutes::pass(const HttpRequest& request) const {
  require_own_page(request);
  const bool ends = request.verb == "DELETE";
  if (!ends && request.verb != "POST") {
    throw HttpError(405, "a pass takes POST or DELETE", ErrorCode::invalid_argument,
                    {{"Allow", "POST, DELETE"}});
  }
  const auto tab = read_query(request.query, {"tab"})["tab"];
  check_tab(tab);
  const auto cookie =
      ends ? "" : access_.issue_pass(credentials_of(request), tab, std::chrono::system_clock::now());
  const bool secure = request.encrypted || request.header("origin").starts_with("https:");
  HttpResponse response{200, headers_for(json_type), "{}\n"};
  response.headers.emplace(
      "Set-Cookie", fmt::format("{}={}; Max-Age={}; HttpOnly; SameSite=Strict{}", pass_name(tab), cookie,
                                ends ? 0 : pass_lifetime.count(), secure ? "; Secure" : ""));
  return {[response](const std::string& /*body*/, const HttpStream& /*stream*/) { return response; }};
}

HttpJob HttpRoutes::metrics(const HttpRequest& request) const {
  require_own_page(request);
  const CameraScope scope = access_.has_users()
                                ? access_.admit(credentials_of(request), Role::viewer, "/metrics").scope
                                : CameraScope();
  return {[this, request, scope](const std::string& /*body*/, const HttpStream& /*stream*/) {
    const auto only = scope.limited() ? HttpPages::Cameras(api_.directory().cameras_in(scope)) : std::nullopt;
    return page(request, "text/plain; version=0.0.4; charset=utf-8", pages_.metrics(only));
  }};
}

}  // namespace ocelli
