#pragma once

#include <atomic>
#include <functional>
#include <mutex>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include "vision/decoder.h"

namespace ocelli::testing {

// A camera on loopback that a test drives by hand. It answers RTSP and HTTP requests, for one client at a
// time, and sends only what it is told to.
class MockCamera {
 public:
  struct Request {
    std::string method;
    std::string uri;
    std::string head;  // or, with the method "$", an interleaved frame

    std::string header(const std::string& name) const;
  };
  struct Reply {
    int status = 200;  // 0 says nothing
    std::string headers;
    std::string body;
    std::string raw;  // sent in place of all those
    bool hang_up = false;
  };
  // Returning nothing leaves the request to a well-behaved H.264 camera. Called on the camera's thread.
  using Quirk = std::function<std::optional<Reply>(const Request&)>;

  // A closed port is still held, so that no other program can answer on it.
  enum class Port { open, closed };

  explicit MockCamera(Quirk quirk = {}, Port port = Port::open);
  ~MockCamera();

  std::string address() const;  // HOST:PORT
  std::string uri() const { return "rtsp://" + address() + "/live"; }
  std::vector<Request> requests(const std::string& method) const;
  bool await(const std::string& method, std::size_t count = 1) const;

  void send(const std::string& bytes);
  // As RTP over the RTSP connection, less the packet at `lose`.
  void send(const AccessUnit& unit, int lose = -1);
  void hang_up();
  int connections() const { return connections_; }
  // The next RTP packets, for a test that sends them in its own way.
  std::vector<std::string> packets_of(const AccessUnit& unit);
  static std::string frame_of(const std::string& packet, int channel = 0);
  static Reply usual_reply(const Request& request);

  // A reply to DESCRIBE with these media sections.
  static Reply description(const std::string& media);
  static constexpr const char* h264_track =
      "m=video 0 RTP/AVP 96\r\na=rtpmap:96 H264/90000\r\na=control:video\r\n";

 private:
  void serve();
  void answer(const Request& request);

  const Quirk quirk_;
  int listener_ = -1;
  std::atomic<int> client_ = -1;
  std::atomic<int> connections_ = 0;
  std::uint16_t sequence_ = 0;
  mutable std::mutex mutex_;
  std::vector<Request> requests_;
  std::thread thread_;
};

}  // namespace ocelli::testing
