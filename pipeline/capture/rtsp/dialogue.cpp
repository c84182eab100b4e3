#include "pipeline/capture/rtsp/dialogue.h"

#include <absl/strings/str_replace.h>
#include <fmt/core.h>

#include <algorithm>
#include <climits>
#include <utility>

#include "pipeline/capture/failures.h"
#include "pipeline/capture/rtsp/setback.h"

namespace ocelli::rtsp {
namespace {

// For a challenge, a refused hash and a stale nonce, on a camera that hangs up after each.
constexpr int max_tries = 8;
// Each takes a system call, on a thread that other cameras share.
constexpr int max_answers_per_read = 8;

const Failure not_rtsp{CameraState::offline, "the reply is not RTSP"};
const Failure no_answer{CameraState::stalled, "the camera does not answer", Cause::timed_out};

// Of a request that gets no reply.
std::optional<TransportChoice::Fault> transport_fault(const std::string& method) {
  return method == "SETUP" || method == "PLAY" ? std::optional(TransportChoice::Fault::unclear)
                                               : std::nullopt;
}

}  // namespace

Dialogue::Dialogue(Source source, CaptureOptions options, ConnectionListener& listener, FrameHandler on_frame,
                   const std::stop_token& stop)
    : source_(std::move(source)),
      options_(std::move(options)),
      listener_(listener),
      on_frame_(std::move(on_frame)),
      on_stop_(stop, [this] { g_cancellable_cancel(cancel_.get()); }),
      login_(source_.user, source_.password) {
  connect();
}

void Dialogue::connect() {
  socket_ = std::make_unique<Socket>(source_, options_, cancel_.get());
  reader_ = {};
  unread_.clear();
  answered_ = false;
}

Message Dialogue::request(const std::string& method, const std::string& uri, const std::string& headers,
                          const std::function<bool()>& granted) {
  for (int tries = 1;; ++tries) {
    if (login_.challenged() && !std::exchange(logged_in_, true) && !may_log_in()) {
      throw Setback(failures::closed);
    }
    send(method, uri, headers);
    std::optional<Message> reply = await_reply(method, granted);
    if (!reply) {
      // Some cameras hang up after a reply, above all after a challenge.
      if (!answered_ && reader_.has_skipped()) throw Setback(not_rtsp);
      if (!answered_ || tries >= max_tries) throw Setback(failures::closed, transport_fault(method));
      connect();
      continue;
    }
    answered_ = true;
    if (login_.should_retry(*reply) && tries < max_tries) continue;
    act_on(method, *reply);
    return std::move(*reply);
  }
}

void Dialogue::act_on(const std::string& method, const Message& reply) {
  if (reply.status == 401 || login_.refused()) throw Setback(refusal(reply));
  if (const auto hash = login_.hash(); hash && reply.ok()) listener_.on_hash_accepted(*hash);
  listener_.on_progress();
  if (const std::string location(reply.header("location")); reply.status / 100 == 3 && !location.empty()) {
    listener_.on_redirect(location);
    throw Setback(failures::closed);  // unheard, as the connection is over
  }
  if (reply.ok()) note_session(method, reply);
}

bool Dialogue::may_log_in() {
  if (!login_.has_choice()) return listener_.may_log_in();
  login_.choose(listener_.hashes_to_try());
  return login_.hash().has_value();
}

Failure Dialogue::refusal(const Message& reply) const {
  return failures::of_status(reply.status, login_.has_credentials());
}

std::optional<Message> Dialogue::await_reply(const std::string& method,
                                             const std::function<bool()>& granted) {
  const Instant deadline =
      Instant::clock::now() + std::chrono::round<Instant::duration>(network_timeout(options_));
  const auto scratch = std::make_unique_for_overwrite<char[]>(scratch_bytes);  // NOLINT(*-avoid-c-arrays)
  std::optional<Message> reply;
  // With one request under way, the next reply is its own, whatever number the camera gives it.
  const auto keep = [&](Message heard) {
    if (heard.status >= 200) reply = std::move(heard);
  };
  while (socket_->wait(deadline)) {
    const bool open = receive({scratch.get(), scratch_bytes}, Instant::clock::now(), keep);
    if (reply || !open) return reply;
    if (granted && granted()) return Message{.status = 200};
  }
  throw Setback(!answered_ && reader_.has_skipped() ? not_rtsp : no_answer, transport_fault(method));
}

// Some cameras name the session before SETUP, and some name another with each reply after it.
void Dialogue::note_session(const std::string& method, const Message& reply) {
  const std::string_view header = reply.header("session");
  if (header.empty()) return;
  const std::size_t end = std::min({header.find(';'), header.find(" timeout"), header.size()});
  if (session_.empty() || method == "SETUP") session_ = printable(header.substr(0, end));
  const int timeout = numeric_parameter(header.substr(end), "timeout", INT_MAX).value_or(0);
  if (timeout > 0) session_timeout_ = Seconds(timeout);
}

void Dialogue::send(const std::string& method, const std::string& uri, const std::string& headers) {
  const std::string target = absl::StrReplaceAll(uri, {{" ", "%20"}});
  std::string text = fmt::format("{} {} RTSP/1.0\r\nCSeq: {}\r\nUser-Agent: Ocelli\r\n{}", method, target,
                                 ++sequence_, headers);
  if (!session_.empty()) text += fmt::format("Session: {}\r\n", session_);
  if (login_.challenged()) text += fmt::format("Authorization: {}\r\n", login_.sign(method, target));
  socket_->write(text + "\r\n");
}

void Dialogue::send(const InterleavedFrame& frame) {
  const std::size_t size = frame.packet.size();
  std::string bytes{'$', static_cast<char>(frame.channel), static_cast<char>(size >> 8),
                    static_cast<char>(size)};
  socket_->write(bytes.append(frame.packet.begin(), frame.packet.end()));
}

bool Dialogue::receive(std::span<char> scratch, Instant now, const std::function<void(Message)>& on_reply) {
  static_assert(scratch_bytes > 2 * MessageReader::max_unread_bytes);
  std::ranges::copy(unread_, scratch.begin());
  const auto size = socket_->read(scratch.first(scratch_bytes).subspan(unread_.size()));
  if (!size) return false;
  std::string_view input(scratch.data(), unread_.size() + *size);
  for (int answers = 0;;) {
    MessageReader::Item item = reader_.next(input);
    if (const auto* frame = std::get_if<InterleavedFrame>(&item)) {
      on_frame_(*frame, now);
    } else if (auto* message = std::get_if<Message>(&item)) {
      if (message->method.empty()) {
        on_reply(std::move(*message));
      } else if (++answers <= max_answers_per_read) {
        answer(*message);
      }
    } else {
      unread_ = input;
      return true;
    }
  }
}

// Servers ask these to see whether their client is alive.
void Dialogue::answer(const Message& request) {
  const bool known = request.method == "OPTIONS" || request.method.ends_with("_PARAMETER");
  std::string text = known ? "RTSP/1.0 200 OK\r\n" : "RTSP/1.0 501 Not Implemented\r\n";
  if (!request.header("cseq").empty()) text += fmt::format("CSeq: {}\r\n", request.header("cseq"));
  if (!session_.empty()) text += fmt::format("Session: {}\r\n", session_);
  socket_->write(text + "\r\n");
}

}  // namespace ocelli::rtsp
