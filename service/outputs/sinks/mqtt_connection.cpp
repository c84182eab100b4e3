#include "service/outputs/sinks/mqtt_connection.h"

#include <fmt/core.h>
#include <mosquitto.h>
#include <mqtt_protocol.h>
#include <poll.h>
#include <spdlog/spdlog.h>

#include <algorithm>
#include <condition_variable>
#include <map>
#include <mutex>
#include <system_error>
#include <thread>
#include <utility>

#include "pipeline/base/text_file.h"
#include "vision/error.h"

namespace ocelli {
namespace {

constexpr int at_least_once = 1;
constexpr int keep_alive_seconds = 20;
constexpr std::size_t max_unacknowledged = 256;
constexpr std::size_t most_received = 1024;
constexpr std::chrono::milliseconds poll_interval(100);
constexpr const char* system_authorities = "/etc/ssl/certs";

const char* unless_empty(const std::string& text) {
  return text.empty() ? nullptr : text.c_str();
}

// Otherwise OpenSSL would ask the terminal for the phrase of an encrypted key.
int no_pass_phrase(char* /*buffer*/, int /*size*/, int /*writing*/, void* /*context*/) {
  return 0;
}

}  // namespace

// The connecting thread's until `dialled`, and the owner's from then on.
struct MqttConnection::Client {
  static Client& of(void* context) { return *static_cast<Client*>(context); }

  void check(int result) {
    const int cause = errno;
    if (!refusal.empty()) throw Error(ErrorCode::unavailable, refusal);
    if (result == MOSQ_ERR_SUCCESS) return;
    std::string text = mosquitto_strerror(result);
    if (result == MOSQ_ERR_ERRNO) text = std::generic_category().message(cause);
    if (result == MOSQ_ERR_EAI) text = "its name does not resolve";
    if (text.ends_with('.')) text.pop_back();
    throw Error(ErrorCode::unavailable,
                fmt::format("the broker at {}: {}", address, complaint.empty() ? text : complaint));
  }

  // Codes below 128 are those of MQTT 3.1.1.
  static void on_login(mosquitto* /*handle*/, void* context, int code) {
    Client& self = of(context);
    self.awaited = 0;
    if (code == 0) return;
    const bool version = code == MQTT_RC_UNSUPPORTED_PROTOCOL_VERSION;
    self.refusal = fmt::format(
        "the broker at {} refuses the login: {}{}", self.address,
        code < MQTT_RC_UNSPECIFIED ? mosquitto_connack_string(code) : mosquitto_reason_string(code),
        version ? "; try protocol: v311" : "");
  }

  static void on_acknowledgement(mosquitto* /*handle*/, void* context, int id, int code,
                                 const mosquitto_property* /*more*/) {
    Client& self = of(context);
    --self.awaited;
    if (code < MQTT_RC_UNSPECIFIED) return;
    self.refuse(self.sent[id], mosquitto_reason_string(code));
  }

  static void on_subscription(mosquitto* /*handle*/, void* context, int /*id*/, int count, const int* codes) {
    Client& self = of(context);
    --self.awaited;
    self.subscribed = count > 0 && *codes < MQTT_RC_UNSPECIFIED;
  }

  static void on_message(mosquitto* /*handle*/, void* context, const mosquitto_message* message) {
    Client& self = of(context);
    if (self.received.size() >= most_received) {
      ++self.dropped;
      return;
    }
    const auto bytes = std::min(static_cast<std::size_t>(message->payloadlen), max_incoming_bytes + 1);
    self.received.push_back({message->topic != nullptr ? message->topic : "",
                             bytes > 0 ? std::string(static_cast<const char*>(message->payload), bytes) : "",
                             message->retain});
  }

  void refuse(std::size_t index, const char* reason) {
    refusals.push_back({index, fmt::format("the broker at {} refuses a message: {}", address, reason)});
  }

  // Only the library's log says why TLS failed.
  static void on_log(mosquitto* /*handle*/, void* context, int level, const char* text) {
    if (level == MOSQ_LOG_ERR && of(context).complaint.empty()) of(context).complaint = text;
  }

  std::string address;
  std::ptrdiff_t awaited = 1;       // acknowledgements, first of all that of the login
  std::string refusal;              // of the login
  std::map<int, std::size_t> sent;  // the index of each message of one publish(), by its id
  std::vector<RefusedNotice> refusals;
  std::string complaint;
  bool subscribed = false;  // by the latest answer
  std::vector<MqttMessage> received;
  std::size_t dropped = 0;
  std::unique_ptr<mosquitto, decltype(&mosquitto_destroy)> handle{nullptr, &mosquitto_destroy};

  std::mutex mutex;
  std::condition_variable_any changed;
  bool dialled = false;
  std::string failure;  // of dialling
};

MqttConnection::MqttConnection(const MqttOptions& options, const MqttMessage& will)
    : timeout_(options.delivery.timeout), client_(std::make_shared<Client>()) {
  [[maybe_unused]] static const int once = mosquitto_lib_init();
  const auto& settings = options.settings;
  Client& client = *client_;
  client.address = fmt::format("{}:{}", options.broker.host, options.broker.port);
  client.handle.reset(mosquitto_new(settings.client_id().c_str(), true, &client));
  mosquitto* const handle = client.handle.get();
  if (handle == nullptr) client.check(MOSQ_ERR_ERRNO);
  mosquitto_connect_callback_set(handle, &Client::on_login);
  mosquitto_publish_v5_callback_set(handle, &Client::on_acknowledgement);
  mosquitto_subscribe_callback_set(handle, &Client::on_subscription);
  mosquitto_message_callback_set(handle, &Client::on_message);
  mosquitto_log_callback_set(handle, &Client::on_log);
  client.check(mosquitto_int_option(
      handle, MOSQ_OPT_PROTOCOL_VERSION,
      settings.protocol() == v1::Config::Mqtt::V311 ? MQTT_PROTOCOL_V311 : MQTT_PROTOCOL_V5));
  client.check(mosquitto_int_option(handle, MOSQ_OPT_TCP_NODELAY, 1));
  client.check(mosquitto_will_set(handle, will.topic.c_str(), static_cast<int>(will.payload.size()),
                                  will.payload.data(), at_least_once, will.retained));
  const auto password = settings.password_file().empty() ? "" : read_password_file(settings.password_file());
  client.check(mosquitto_username_pw_set(handle, unless_empty(settings.user()), unless_empty(password)));
  if (options.broker.tls) {
    const auto& authorities = settings.ca_file();
    client.check(mosquitto_tls_set(
        handle, unless_empty(authorities), authorities.empty() ? system_authorities : nullptr,
        unless_empty(settings.cert_file()), unless_empty(settings.key_file()), &no_pass_phrase));
  }

  // Resolving and connecting block for minutes at worst, and a stop must not wait for them.
  std::thread([shared = client_, host = options.broker.host, port = options.broker.port] {
    std::string failure;
    try {
      shared->check(mosquitto_connect(shared->handle.get(), host.c_str(), port, keep_alive_seconds));
    } catch (const Error& error) {
      failure = error.what();
    }
    const std::lock_guard lock(shared->mutex);
    shared->dialled = true;
    shared->failure = failure;
    shared->changed.notify_all();
  }).detach();
}

bool MqttConnection::log_in(const std::stop_token& stop) {
  std::unique_lock lock(client_->mutex);
  if (!client_->changed.wait_for(lock, stop, timeout_, [&] { return client_->dialled; })) return false;
  if (!client_->failure.empty()) throw Error(ErrorCode::unavailable, client_->failure);
  await_acknowledgements(stop);
  return true;
}

std::vector<RefusedNotice> MqttConnection::publish(std::span<const MqttMessage> messages,
                                                   const std::stop_token& stop) {
  Client& client = *client_;
  for (std::size_t index = 0; index < messages.size();) {
    client.sent.clear();
    for (; index < messages.size() && client.sent.size() < max_unacknowledged; ++index) {
      const MqttMessage& message = messages[index];
      int id = 0;
      const int result = mosquitto_publish(client.handle.get(), &id, message.topic.c_str(),
                                           static_cast<int>(message.payload.size()), message.payload.data(),
                                           at_least_once, message.retained);
      // The library holds messages to the size that the broker named at the login.
      if (result == MOSQ_ERR_OVERSIZE_PACKET) {
        client.refuse(index, "it is too large");
        continue;
      }
      client.check(result);
      client.sent[id] = index;
      ++client.awaited;
    }
    await_acknowledgements(stop);
  }
  std::ranges::sort(client.refusals, {}, &RefusedNotice::index);
  return std::exchange(client.refusals, {});
}

std::string MqttConnection::subscribe(const std::string& filter, const std::stop_token& stop) {
  client_->check(mosquitto_subscribe(client_->handle.get(), nullptr, filter.c_str(), at_least_once));
  ++client_->awaited;
  await_acknowledgements(stop);
  if (client_->subscribed) return {};
  return fmt::format("the broker at {} refuses a subscription to {}", client_->address, filter);
}

void MqttConnection::keep_alive() {
  for (std::size_t reads = 0; reads < max_unacknowledged && exchange(std::chrono::milliseconds(0));) ++reads;
}

std::vector<MqttMessage> MqttConnection::take_received() {
  if (const auto dropped = std::exchange(client_->dropped, 0); dropped > 0)
    spdlog::warn("{} messages from the broker at {} came too fast, and were dropped", dropped,
                 client_->address);
  return std::exchange(client_->received, {});
}

// A slow broker is waited for as long as it makes progress.
void MqttConnection::await_acknowledgements(const std::stop_token& stop) {
  auto progress = std::chrono::steady_clock::now();
  while (client_->awaited > 0) {
    if (stop.stop_requested() || std::chrono::steady_clock::now() - progress > timeout_) {
      throw Error(ErrorCode::unavailable,
                  fmt::format("the broker at {}: no answer within {} s", client_->address, timeout_.count()));
    }
    const auto before = client_->awaited;
    exchange(poll_interval);
    if (client_->awaited < before) progress = std::chrono::steady_clock::now();
  }
}

// mosquitto_loop() uses select(), which fails from descriptor 1,024 on: with a few hundred cameras.
// Returns whether something came.
bool MqttConnection::exchange(std::chrono::milliseconds limit) {
  mosquitto* const handle = client_->handle.get();
  pollfd socket{.fd = mosquitto_socket(handle), .events = POLLIN};
  if (mosquitto_want_write(handle)) socket.events |= POLLOUT;
  poll(&socket, 1, static_cast<int>(limit.count()));
  // Also if the socket has nothing, as TLS may hold a packet that came in one record with the last.
  const auto before = client_->received.size();
  client_->check(mosquitto_loop_read(handle, 1));
  if (mosquitto_want_write(handle)) client_->check(mosquitto_loop_write(handle, 1));
  client_->check(mosquitto_loop_misc(handle));
  return (socket.revents & POLLIN) != 0 || client_->received.size() > before;
}

}  // namespace ocelli
