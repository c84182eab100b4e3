#include "tests/pipeline/capture/mock_camera.h"

#include <arpa/inet.h>
#include <fmt/core.h>
#include <unistd.h>

#include <array>
#include <sstream>

#include "tests/support/eventually.h"

namespace ocelli::testing {
namespace {

constexpr std::size_t fragment_bytes = 200;

std::string big_endian(std::uint64_t value, int bytes) {
  std::string text;
  while (bytes-- > 0) text += static_cast<char>(value >> 8 * bytes);
  return text;
}

// RFC 6184: a NAL unit alone, or in fragments.
std::vector<std::string> payloads_of(const AccessUnit& unit) {
  const std::string start_code("\0\0\1", 3);
  const std::string bytes(unit.bytes.begin(), unit.bytes.end());
  std::vector<std::string> payloads;
  for (std::size_t at = bytes.find(start_code); at != std::string::npos;) {
    const std::size_t next = bytes.find(start_code, at + 3);
    std::string nal = bytes.substr(at + 3, next - at - 3);
    nal.erase(nal.find_last_not_of('\0') + 1);
    at = next;
    if (nal.size() <= fragment_bytes) payloads.push_back(nal);
    for (std::size_t i = 1; nal.size() > fragment_bytes && i < nal.size(); i += fragment_bytes) {
      const int flags = (i == 1 ? 0x80 : 0) | (i + fragment_bytes >= nal.size() ? 0x40 : 0);
      payloads.push_back(big_endian((nal[0] & 0xE0) | 28, 1) + big_endian(flags | (nal[0] & 0x1F), 1) +
                         nal.substr(i, fragment_bytes));
    }
  }
  return payloads;
}

// Takes the next request off the front of `input`.
std::optional<MockCamera::Request> take_request(std::string& input) {
  if (input.starts_with('$')) {
    if (input.size() < 4) return std::nullopt;
    const std::size_t size =
        4 + (static_cast<std::uint8_t>(input[2]) << 8 | static_cast<std::uint8_t>(input[3]));
    if (input.size() < size) return std::nullopt;
    MockCamera::Request frame{.method = "$", .head = input.substr(0, size)};
    input.erase(0, size);
    return frame;
  }
  const std::size_t end = input.find("\r\n\r\n");
  if (end == std::string::npos) return std::nullopt;
  MockCamera::Request request{.head = input.substr(0, end + 2)};
  std::istringstream(request.head) >> request.method >> request.uri;
  input.erase(0, end + 4);
  return request;
}

}  // namespace

MockCamera::Reply MockCamera::usual_reply(const Request& request) {
  if (request.method == "$" || request.method == "RTSP/1.0") return {0};
  if (request.method == "DESCRIBE") return MockCamera::description(MockCamera::h264_track);
  if (request.method == "OPTIONS") return {200, "Public: DESCRIBE, SETUP, PLAY, TEARDOWN, GET_PARAMETER\r\n"};
  if (request.method == "SETUP")
    return {200, "Session: 1\r\nTransport: RTP/AVP/TCP;unicast;interleaved=0-1\r\n"};
  return {200, "Session: 1\r\n"};
}

std::string MockCamera::Request::header(const std::string& name) const {
  const std::size_t at = head.find("\r\n" + name + ": ");
  if (at == std::string::npos) return "";
  const std::size_t start = at + name.size() + 4;
  return head.substr(start, head.find("\r\n", start) - start);
}

MockCamera::MockCamera(Quirk quirk, Port port)
    : quirk_(std::move(quirk)), listener_(socket(AF_INET, SOCK_STREAM, 0)) {
  const sockaddr_in loopback{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  if (bind(listener_, reinterpret_cast<const sockaddr*>(&loopback), sizeof loopback) != 0 ||
      (port == Port::open && listen(listener_, 64) != 0)) {
    throw std::runtime_error("the mock camera cannot listen");
  }
  thread_ = std::thread([this] { serve(); });
}

MockCamera::~MockCamera() {
  shutdown(listener_, SHUT_RDWR);
  hang_up();
  thread_.join();
  close(listener_);
}

std::string MockCamera::address() const {
  sockaddr_in bound{};
  socklen_t size = sizeof bound;
  getsockname(listener_, reinterpret_cast<sockaddr*>(&bound), &size);
  return fmt::format("127.0.0.1:{}", ntohs(bound.sin_port));
}

std::vector<MockCamera::Request> MockCamera::requests(const std::string& method) const {
  const std::lock_guard lock(mutex_);
  std::vector<Request> matching = requests_;
  std::erase_if(matching, [&](const Request& request) { return request.method != method; });
  return matching;
}

bool MockCamera::await(const std::string& method, std::size_t count) const {
  return eventually([&] { return requests(method).size() >= count; });
}

void MockCamera::send(const std::string& bytes) {
  ::send(client_, bytes.data(), bytes.size(), MSG_NOSIGNAL);
}

void MockCamera::send(const AccessUnit& unit, int lose) {
  const std::vector<std::string> packets = packets_of(unit);
  std::string frames;
  for (int i = 0; i < std::ssize(packets); ++i) {
    if (i != lose) frames += frame_of(packets[i]);
  }
  send(frames);
}

std::vector<std::string> MockCamera::packets_of(const AccessUnit& unit) {
  std::vector<std::string> packets = payloads_of(unit);
  for (std::string& packet : packets) {
    const int marker = &packet == &packets.back() ? 0x80 : 0;
    packet.insert(0, big_endian(0x8000 | marker | 96, 2) + big_endian(sequence_++, 2) +
                         big_endian(unit.time.count() * 9 / 100, 4) + big_endian(7, 4));
  }
  return packets;
}

std::string MockCamera::frame_of(const std::string& packet, int channel) {
  return '$' + big_endian(channel, 1) + big_endian(packet.size(), 2) + packet;
}

void MockCamera::hang_up() {
  shutdown(client_, SHUT_RDWR);
}

MockCamera::Reply MockCamera::description(const std::string& media) {
  return {200, "Content-Type: application/sdp\r\n",
          "v=0\r\no=- 1 1 IN IP4 127.0.0.1\r\ns=-\r\nt=0 0\r\n" + media};
}

void MockCamera::serve() {
  while ((client_ = accept(listener_, nullptr, nullptr)) >= 0) {
    ++connections_;
    std::string input;
    std::array<char, 4096> block{};
    for (ssize_t size = 0; (size = read(client_, block.data(), block.size())) > 0;) {
      input.append(block.data(), size);
      while (const auto request = take_request(input)) answer(*request);
    }
    close(client_.exchange(-1));
  }
}

void MockCamera::answer(const Request& request) {
  const Reply reply = (quirk_ ? quirk_(request) : std::nullopt).value_or(usual_reply(request));
  const std::string length =
      reply.body.empty() ? "" : fmt::format("Content-Length: {}\r\n", reply.body.size());
  if (!reply.raw.empty()) {
    send(reply.raw);
  } else if (reply.status != 0) {
    send(fmt::format("{} {} Status\r\nCSeq: {}\r\n{}{}\r\n{}",
                     request.method == "GET" ? "HTTP/1.0" : "RTSP/1.0", reply.status, request.header("CSeq"),
                     reply.headers, length, reply.body));
  }
  if (reply.hang_up) hang_up();
  const std::lock_guard lock(mutex_);
  requests_.push_back(request);
}

}  // namespace ocelli::testing
