#include "service/fleet/kube/connection.h"

#include <fmt/core.h>
#include <netinet/in.h>
#include <netinet/tcp.h>

#include <algorithm>
#include <system_error>
#include <utility>

#include "pipeline/base/curl_options.h"
#include "service/model/version.h"
#include "vision/error.h"

namespace ocelli::kube {
namespace {

constexpr int turn_ms = 500;
constexpr std::size_t max_reply_bytes = 64 << 20;
// The kernel probes an idle connection, and gives up on a peer that has acknowledged nothing for this long.
constexpr long keepalive_seconds = 2;
constexpr unsigned unacknowledged_ms = 6000;

using Headers = std::unique_ptr<curl_slist, decltype(&curl_slist_free_all)>;

Headers headers_of(const Request& request, const std::string& token) {
  Headers headers(nullptr, &curl_slist_free_all);
  const auto add = [&](const std::string& line) {
    headers.reset(curl_slist_append(headers.release(), line.c_str()));
  };
  add("Accept: application/json");
  add("Authorization: Bearer " + token);
  add("Expect:");
  if (!request.body.empty()) add(std::string("Content-Type: ") + request.content_type);
  return headers;
}

int limit_silence(void* /*context*/, curl_socket_t socket, curlsocktype /*purpose*/) {
  setsockopt(socket, IPPROTO_TCP, TCP_USER_TIMEOUT, &unacknowledged_ms, sizeof unacknowledged_ms);
  return CURL_SOCKOPT_OK;
}

std::size_t collect(char* data, std::size_t /*one*/, std::size_t bytes, void* context) {
  auto& received = *static_cast<std::string*>(context);
  if (received.size() + bytes > max_reply_bytes) return 0;
  received.append(data, bytes);
  return bytes;
}

std::string cause_of(CURL* transfer, CURLcode result) {
  switch (result) {
    case CURLE_OPERATION_TIMEDOUT:
      return "did not answer in time";
    case CURLE_ABORTED_BY_CALLBACK:
      return "was not waited for";
    case CURLE_WRITE_ERROR:
      return fmt::format("sent a reply of over {} bytes", max_reply_bytes);
    case CURLE_PEER_FAILED_VERIFICATION:
      return "has a certificate that ca.crt does not vouch for, or one for another name";
    case CURLE_COULDNT_CONNECT:
      return "cannot be reached: " +
             std::generic_category().message(static_cast<int>(info_of<long>(transfer, CURLINFO_OS_ERRNO)));
    default:
      return std::string("cannot be reached: ") + curl_easy_strerror(result);
  }
}

}  // namespace

std::string escaped(const std::string& text) {
  const std::unique_ptr<char, decltype(&curl_free)> result(
      curl_easy_escape(nullptr, text.c_str(), static_cast<int>(text.size())), &curl_free);
  if (!result) throw Error(ErrorCode::invalid_argument, "the text is too long for a URL");
  return result.get();
}

Connection::Connection(const std::filesystem::path& authority) {
  [[maybe_unused]] static const CURLcode once = curl_global_init(CURL_GLOBAL_DEFAULT);
  easy_.reset(curl_easy_init());
  multi_.reset(curl_multi_init());
  if (!easy_ || !multi_) throw Error(ErrorCode::internal, "libcurl cannot start");
  set_option(easy_.get(), CURLOPT_PROTOCOLS_STR, "http,https");
  set_option(easy_.get(), CURLOPT_PROXY, "");
  // Here a call that times out takes its connection with it. HTTP/2 would use a dead one again.
  set_option(easy_.get(), CURLOPT_HTTP_VERSION, static_cast<long>(CURL_HTTP_VERSION_1_1));
  set_option(easy_.get(), CURLOPT_USERAGENT, fmt::format("ocelli/{}", version()).c_str());
  set_option(easy_.get(), CURLOPT_NOSIGNAL, 1L);
  set_option(easy_.get(), CURLOPT_QUICK_EXIT, 1L);
  set_option(easy_.get(), CURLOPT_CAINFO, authority.c_str());
  set_option(easy_.get(), CURLOPT_CAPATH, nullptr);
  set_option(easy_.get(), CURLOPT_TCP_KEEPALIVE, 1L);
  set_option(easy_.get(), CURLOPT_TCP_KEEPIDLE, keepalive_seconds);
  set_option(easy_.get(), CURLOPT_TCP_KEEPINTVL, keepalive_seconds);
  set_option(easy_.get(), CURLOPT_SOCKOPTFUNCTION, &limit_silence);
  set_option(easy_.get(), CURLOPT_WRITEFUNCTION, &collect);
  set_option(easy_.get(), CURLOPT_WRITEDATA, &received_);
}

Reply Connection::exchange(const Request& request, const std::string& token, Seconds limit,
                           const std::stop_token& stop, const Flow* flow) {
  const Headers headers = headers_of(request, token);
  set_option(easy_.get(), CURLOPT_URL, request.url.c_str());
  set_option(easy_.get(), CURLOPT_HTTPHEADER, headers.get());
  if (request.body.empty()) {
    set_option(easy_.get(), CURLOPT_HTTPGET, 1L);
  } else {
    set_option(easy_.get(), CURLOPT_POSTFIELDS, request.body.c_str());
  }
  set_option(easy_.get(), CURLOPT_CUSTOMREQUEST, request.method);
  set_option(easy_.get(), CURLOPT_TIMEOUT_MS, std::max(1L, static_cast<long>(limit.count() * 1000)));
  received_.clear();

  const CURLcode result = perform(stop, flow);
  if (result != CURLE_OK) throw Error(ErrorCode::unavailable, "Kubernetes " + cause_of(easy_.get(), result));
  return {info_of<long>(easy_.get(), CURLINFO_RESPONSE_CODE), std::exchange(received_, {}),
          Seconds(info_of<curl_off_t>(easy_.get(), CURLINFO_RETRY_AFTER))};
}

// A Flow is called from here and not from libcurl, through which nothing may be thrown.
CURLcode Connection::perform(const std::stop_token& stop, const Flow* flow) {
  const auto detach = [this](CURL* easy) { curl_multi_remove_handle(multi_.get(), easy); };
  const std::unique_ptr<CURL, decltype(detach)> attached(easy_.get(), detach);
  const std::stop_callback wake(stop, [this] { curl_multi_wakeup(multi_.get()); });
  CURLMcode state = curl_multi_add_handle(multi_.get(), easy_.get());
  for (int running = 1; state == CURLM_OK && running > 0 && !stop.stop_requested();) {
    state = curl_multi_perform(multi_.get(), &running);
    if (flow != nullptr) {
      const bool open = info_of<long>(easy_.get(), CURLINFO_RESPONSE_CODE) == 200;
      flow->tick(open);
      if (open && !received_.empty()) flow->bytes(std::exchange(received_, {}));
    }
    if (state == CURLM_OK && running > 0) state = curl_multi_poll(multi_.get(), nullptr, 0, turn_ms, nullptr);
  }
  int left = 0;
  const CURLMsg* const done = curl_multi_info_read(multi_.get(), &left);
  return done != nullptr ? done->data.result : CURLE_ABORTED_BY_CALLBACK;
}

}  // namespace ocelli::kube
