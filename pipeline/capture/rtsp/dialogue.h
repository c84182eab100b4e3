#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <stop_token>

#include "pipeline/capture/connection.h"
#include "pipeline/capture/rtsp/login.h"
#include "pipeline/capture/rtsp/message_reader.h"
#include "pipeline/capture/rtsp/socket.h"

namespace ocelli::rtsp {

// Requests and replies on a camera's RTSP connection, with their numbers, login and session. It answers the
// camera's own requests. One thread at a time.
class Dialogue {
 public:
  // The least room that receive() needs.
  static constexpr std::size_t scratch_bytes = 256 << 10;

  using FrameHandler = std::function<void(const InterleavedFrame&, Instant arrival)>;

  // Connects, or throws a Setback. `stop` ends any wait.
  Dialogue(Source source, CaptureOptions options, ConnectionListener& listener, FrameHandler on_frame,
           const std::stop_token& stop);

  const Source& source() const { return source_; }
  GSocket* socket() const { return socket_->get(); }
  bool has_session() const { return !session_.empty(); }
  // For which the camera keeps a session without hearing from us, if it has said.
  std::optional<Seconds> session_timeout() const { return session_timeout_; }
  void expect_channel(int channel) { reader_.expect_channel(channel); }

  // Waits for the reply, and logs in if it must. `granted` may say that there is no need to wait on. Throws a
  // Setback for no reply, a refused login or a redirect. Each of `headers` ends in CRLF.
  Message request(const std::string& method, const std::string& uri, const std::string& headers = "",
                  const std::function<bool()>& granted = {});
  // Why the camera has refused a request.
  Failure refusal(const Message& reply) const;

  // The rest never waits.
  void send(const std::string& method, const std::string& uri, const std::string& headers = "");
  void send(const InterleavedFrame& frame);
  // Reads what has come. False once the connection has ended.
  bool receive(std::span<char> scratch, Instant now, const std::function<void(Message)>& on_reply);
  // For the reply to what send() sent: whether the login has been renewed, and it should be sent again.
  bool should_retry(const Message& reply) { return login_.should_retry(reply); }

 private:
  void connect();
  bool may_log_in();
  // Nothing if the camera hangs up first.
  std::optional<Message> await_reply(const std::string& method, const std::function<bool()>& granted);
  void act_on(const std::string& method, const Message& reply);
  void note_session(const std::string& method, const Message& reply);
  void answer(const Message& request);

  const Source source_;
  const CaptureOptions options_;
  ConnectionListener& listener_;
  const FrameHandler on_frame_;
  const gst::Owner<GCancellable> cancel_{g_cancellable_new()};
  const std::stop_callback<std::function<void()>> on_stop_;
  std::unique_ptr<Socket> socket_;  // never null: one that cannot be replaced stays
  MessageReader reader_;
  std::string unread_;
  bool answered_ = false;  // on this socket
  Login login_;
  bool logged_in_ = false;
  int sequence_ = 0;
  std::string session_;
  std::optional<Seconds> session_timeout_;
};

}  // namespace ocelli::rtsp
