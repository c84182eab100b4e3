#include <curl/curl.h>
#include <fmt/core.h>
#include <sys/socket.h>

#include <set>
#include <system_error>

#include "ocelli/v1/config.pb.h"
#include "pipeline/base/curl_options.h"
#include "service/model/setting_path.h"
#include "service/model/version.h"
#include "service/outputs/camera_reader.h"
#include "service/outputs/sinks/endpoint.h"
#include "service/outputs/sinks/ntfy.h"
#include "service/outputs/sinks/receiver.h"
#include "service/outputs/sinks/sink_options.h"
#include "service/outputs/sinks/webhook_signature.h"

namespace ocelli {
namespace {

constexpr int poll_interval_ms = 100;
// A reply's body is read so that its connection can be used again, and for ntfy's reasons.
constexpr std::size_t max_reply_bytes = 64 << 10;

using Headers = std::unique_ptr<curl_slist, decltype(&curl_slist_free_all)>;

// One POST a notice, which any 2xx acknowledges. It follows no redirect and uses no proxy, so that nothing
// leaves for an address that was not checked. No failure quotes the URL, any part of which may be a secret.
class Webhook final : public Receiver {
 public:
  Webhook(v1::Config::Webhook settings, DeliveryOptions delivery, const CameraReader& cameras)
      : settings_(std::move(settings)), delivery_(std::move(delivery)), cameras_(cameras) {
    if (!easy_ || !multi_) throw Error(ErrorCode::internal, "libcurl cannot start");
    set(CURLOPT_URL, settings_.url().c_str());
    set(CURLOPT_PROTOCOLS_STR, "http,https");
    set(CURLOPT_PROXY, "");
    set(CURLOPT_USERAGENT, fmt::format("ocelli/{}", version()).c_str());
    set(CURLOPT_TIMEOUT_MS, static_cast<long>(delivery_.timeout.count() * 1000));
    set(CURLOPT_NOSIGNAL, 1L);
    set(CURLOPT_QUICK_EXIT, 1L);  // giving up does not wait for a name to resolve
    set(CURLOPT_OPENSOCKETFUNCTION, &open_socket);
    set(CURLOPT_OPENSOCKETDATA, this);
    set(CURLOPT_WRITEFUNCTION, &keep_reply);
    set(CURLOPT_WRITEDATA, this);
    if (const auto& file = settings_.ca_file(); !file.empty()) {
      set(CURLOPT_CAINFO, file.c_str());
      set(CURLOPT_CAPATH, nullptr);
    }
  }

  int window() const override { return 1; }

  std::vector<RefusedNotice> deliver(std::span<const Notice> notices, const std::stop_token& stop) override {
    const Post post = for_ntfy() ? notification_of(notices.front()) : signed_event_of(notices.front());
    Headers headers(nullptr, &curl_slist_free_all);
    for (const std::string& line : post.headers)
      headers.reset(curl_slist_append(headers.release(), line.c_str()));
    set(CURLOPT_HTTPHEADER, headers.get());
    set(CURLOPT_POSTFIELDS, post.body.c_str());
    forbidden_ = false;
    reply_.clear();
    const std::string reason = refusal_of(perform(stop));
    if (reason.empty()) return {};
    return {{0, reason}};
  }

 private:
  template <typename Value>
  void set(CURLoption option, Value value) {
    set_option(easy_.get(), option, value);
  }

  static curl_socket_t open_socket(void* context, curlsocktype /*purpose*/, curl_sockaddr* address) {
    auto& self = *static_cast<Webhook*>(context);
    if (self.delivery_.networks && !self.delivery_.networks->allows(&address->addr)) {
      self.forbidden_ = true;
      return CURL_SOCKET_BAD;
    }
    return socket(address->family, address->socktype | SOCK_CLOEXEC, address->protocol);
  }

  static std::size_t keep_reply(char* data, std::size_t /*one*/, std::size_t bytes, void* context) {
    return static_cast<Webhook*>(context)->reply_.append(data, bytes).size() > max_reply_bytes ? 0 : bytes;
  }

  bool for_ntfy() const { return settings_.format() == v1::Config::Webhook::NTFY; }

  Post signed_event_of(const Notice& notice) const {
    const std::int64_t now = std::chrono::system_clock::to_time_t(std::chrono::system_clock::now());
    Post post{{"Content-Type: application/json", "webhook-id: " + notice.id,
               fmt::format("webhook-timestamp: {}", now)},
              notice.json};
    if (!settings_.secret_file().empty()) {
      post.headers.push_back(
          "webhook-signature: " +
          webhook_signature(read_webhook_key(settings_.secret_file()), notice.id, now, notice.json));
    }
    return post;
  }

  Post notification_of(const Notice& notice) const {
    Post post = ntfy_post(notice, time_zone_of(notice.camera));
    if (!settings_.secret_file().empty()) post.headers.push_back(ntfy_login(settings_.secret_file()));
    return post;
  }

  // As in the caption of its pictures.
  std::string time_zone_of(const std::string& camera) const try {
    return camera.empty() ? "" : cameras_.camera(camera).schedule().time_zone();
  } catch (const Error&) {
    return {};  // it has been removed
  }

  CURLcode perform(const std::stop_token& stop) {
    CURLMcode state = curl_multi_add_handle(multi_.get(), easy_.get());
    for (int running = 1; state == CURLM_OK && running > 0 && !stop.stop_requested();) {
      state = curl_multi_perform(multi_.get(), &running);
      if (state == CURLM_OK && running > 0)
        state = curl_multi_poll(multi_.get(), nullptr, 0, poll_interval_ms, nullptr);
    }
    int left = 0;
    const CURLMsg* const done = curl_multi_info_read(multi_.get(), &left);
    const CURLcode result = done != nullptr ? done->data.result : CURLE_ABORTED_BY_CALLBACK;
    curl_multi_remove_handle(multi_.get(), easy_.get());
    if (done == nullptr) throw Error(ErrorCode::unavailable, "the request was given up");
    return result;
  }

  // A status settles it, whatever became of the body after it. Empty if the notice was taken.
  std::string refusal_of(CURLcode result) const {
    // These are about the address, the login or the moment, and so would meet every other notice too.
    static const std::set<long> about_all = {401, 402, 404, 405, 407, 408, 410, 421, 423, 425, 426, 429};
    const auto status = info_of<long>(easy_.get(), CURLINFO_RESPONSE_CODE);
    if (status / 100 == 2) return {};
    if (status < 200) throw Error(ErrorCode::unavailable, cause_of(result));
    auto answer =
        fmt::format("the receiver answered {}{}", status,
                    status / 100 == 3 ? ", and redirects are not followed; set url to where it leads" : "");
    if (const auto complaint = for_ntfy() ? ntfy_complaint(reply_) : ""; !complaint.empty())
      answer += ": " + complaint;
    const Seconds wait(info_of<curl_off_t>(easy_.get(), CURLINFO_RETRY_AFTER));
    // A firewall may object to one body, and a handler may crash on one.
    if (status == 403 || status == 500) throw MaybeRefused(answer, wait);
    if (status / 100 != 4 || about_all.contains(status)) throw RetryLater(answer, wait);
    return answer;
  }

  std::string cause_of(CURLcode result) const {
    if (result == CURLE_OPERATION_TIMEDOUT)
      return fmt::format("no answer within {} s", delivery_.timeout.count());
    if (result == CURLE_PEER_FAILED_VERIFICATION)
      return "the receiver's certificate is not trusted, or is for another name; see ca_file";
    if (result != CURLE_COULDNT_CONNECT) return curl_easy_strerror(result);
    if (forbidden_) return "cannot connect: the receiver has an address outside allowed_networks";
    return "cannot connect: " +
           std::generic_category().message(static_cast<int>(info_of<long>(easy_.get(), CURLINFO_OS_ERRNO)));
  }

  const v1::Config::Webhook settings_;  // its files are read again whenever they are needed
  const DeliveryOptions delivery_;
  const CameraReader& cameras_;
  std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> easy_{curl_easy_init(), &curl_easy_cleanup};
  std::unique_ptr<CURLM, decltype(&curl_multi_cleanup)> multi_{curl_multi_init(), &curl_multi_cleanup};
  // Of the latest request.
  bool forbidden_ = false;
  std::string reply_;
};

}  // namespace

OpenReceiver configure_webhook(const v1::Config::Webhook& given, const DeliveryOptions& delivery) {
  const Endpoint receiver = parse_endpoint(given.url(), "http");
  if (delivery.networks && !delivery.networks->may_allow(receiver.host))
    throw InvalidSetting("url", "is outside allowed_networks");
  check_pem_file("ca_file", given.ca_file(), receiver);
  const bool ntfy = given.format() == v1::Config::Webhook::NTFY;
  if (ntfy) check_ntfy_path(receiver.path);
  if (const auto& file = given.secret_file(); !file.empty())
    as_setting("secret_file", [&] { return ntfy ? ntfy_login(file) : read_webhook_key(file); });
  return [given, delivery](const ReceiverContext& context) {
    [[maybe_unused]] static const CURLcode once = curl_global_init(CURL_GLOBAL_DEFAULT);
    return std::make_unique<Webhook>(given, delivery, context.cameras);
  };
}

}  // namespace ocelli
