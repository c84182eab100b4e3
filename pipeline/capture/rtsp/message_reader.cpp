#include "pipeline/capture/rtsp/message_reader.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <array>

namespace ocelli::rtsp {
namespace {

constexpr std::size_t frame_header_bytes = 4;
constexpr int usual_channels = 32;  // fewer than '$', so that a stray one before a frame starts none
constexpr std::size_t usual_packet_bytes = 2048;
constexpr std::size_t max_line_bytes = 8192;
constexpr std::size_t max_headers = 256;
constexpr int max_body_bytes = 1 << 20;

// A # stands for any digit.
constexpr std::array<std::string_view, 8> openings = {"RTSP/#",         "OPTIONS ",    "GET_PARAMETER ",
                                                      "SET_PARAMETER ", "ANNOUNCE ",   "REDIRECT ",
                                                      "TEARDOWN ",      "PLAY_NOTIFY "};

bool fits(char pattern, char found) {
  return pattern == '#' ? found >= '0' && found <= '9' : pattern == found;
}

}  // namespace

MessageReader::Item MessageReader::next(std::string_view& input) {
  while (!input.empty()) {
    // Some cameras write frames between the lines of a reply, or in place of the body that they announce.
    const bool inside_body = part_ == Part::body && !message_.body.empty();
    const Match frame = inside_body ? Match::no : starts_frame(input);
    if (frame == Match::perhaps) return {};
    if (frame == Match::yes) return part_ == Part::body ? finish() : take_frame(input);

    const Match whole = take_text(input);
    if (whole == Match::perhaps) return {};
    if (whole == Match::yes) return finish();
  }
  return {};
}

MessageReader::Match MessageReader::take_text(std::string_view& input) {
  if (part_ == Part::body) return take_body(input) ? Match::yes : Match::no;
  if (part_ == Part::none) {
    const Match message = starts_message(input);
    if (message == Match::perhaps) return message;
    if (message == Match::yes) part_ = Part::start_line;
    if (message == Match::no) skip_byte(input);
  } else if (part_ == Part::overlong_line) {
    if (input.front() == '\n') part_ = Part::headers;
    skip_byte(input);
  } else if (const auto frame = frame_in_line(input)) {
    // What only began like a request is none.
    if (part_ == Part::start_line && !input.starts_with("RTSP/")) {
      part_ = Part::none;
      input.remove_prefix(*frame);
    } else if (take_line(input, *frame)) {
      return Match::yes;
    }
  } else if (const std::size_t end = input.substr(0, max_line_bytes).find('\n'); end != input.npos) {
    if (take_line(input, end + 1)) return Match::yes;
  } else if (input.size() >= max_line_bytes) {
    part_ = Part::overlong_line;
  } else {
    return Match::perhaps;
  }
  return Match::no;
}

MessageReader::Match MessageReader::starts_message(std::string_view input) {
  if (input.front() < 'A' || input.front() > 'Z') return Match::no;
  for (const std::string_view opening : openings) {
    const std::size_t size = std::min(opening.size(), input.size());
    if (std::ranges::equal(opening.substr(0, size), input.substr(0, size), fits)) {
      return size == opening.size() ? Match::yes : Match::perhaps;
    }
  }
  return Match::no;
}

// A false frame would swallow up to 64 KiB of true ones, so a '$' alone is not enough.
MessageReader::Match MessageReader::starts_frame(std::string_view input) const {
  if (input.front() != '$') return Match::no;
  if (input.size() <= frame_header_bytes) return Match::perhaps;
  const Packet bytes = as_packet(input);
  const Packet packet = bytes.subspan(frame_header_bytes);
  const int channel = bytes[1];
  const std::size_t size = read16(bytes, 2);
  const bool expected = channel < usual_channels || channel == channel_ || channel == channel_ + 1;
  if (!expected || size < rtcp_header_bytes || !rtp::is_version_2(packet[0])) return Match::no;
  if (in_step_ || !ssrc_ || size <= usual_packet_bytes) return Match::yes;
  if (packet.size() < rtp::header_bytes) return Match::perhaps;
  return ssrc_of(packet) == *ssrc_ ? Match::yes : Match::no;
}

std::optional<std::size_t> MessageReader::frame_in_line(std::string_view input) const {
  const std::string_view line =
      input.substr(0, input.substr(0, max_line_bytes).find('\n')).substr(0, max_line_bytes);
  for (std::size_t at = line.find('$'); at != line.npos; at = line.find('$', at + 1)) {
    if (starts_frame(input.substr(at)) == Match::yes) return at;
  }
  return std::nullopt;
}

MessageReader::Item MessageReader::take_frame(std::string_view& input) {
  const Packet bytes = as_packet(input);
  const std::size_t size = read16(bytes, 2);
  if (bytes.size() < frame_header_bytes + size) return {};
  const InterleavedFrame frame{bytes[1], bytes.subspan(frame_header_bytes, size)};
  input.remove_prefix(frame_header_bytes + size);
  in_step_ = true;
  if (is_rtp(frame.packet)) ssrc_ = ssrc_of(frame.packet);
  return frame;
}

void MessageReader::skip_byte(std::string_view& input) {
  if (input.front() != '\r' && input.front() != '\n') {
    in_step_ = false;
    has_skipped_ = true;
  }
  input.remove_prefix(1);
}

bool MessageReader::take_line(std::string_view& input, std::size_t size) {
  const std::string_view raw = input.substr(0, size);
  const bool starts_reply = raw.starts_with("RTSP/");
  if (part_ == Part::headers && starts_reply) return true;  // the last one lacked its blank line
  input.remove_prefix(size);
  const std::string line = printable(raw);

  if (part_ == Part::start_line) {
    const std::size_t space = std::min(line.find(' '), line.size());
    if (starts_reply) message_.status = leading_number(line.substr(space), 999).value_or(0);
    if (!starts_reply) message_.method = line.substr(0, space);
    part_ = Part::headers;
    return false;
  }
  if (line.empty()) {
    const std::string_view length = message_.header("content-length");
    const bool unstated = length.empty() && message_.header("content-type").starts_with("application/sdp");
    body_bytes_ = leading_number(length, max_body_bytes).value_or(0);
    if (unstated) body_bytes_.reset();
    part_ = Part::body;
    return body_bytes_ == 0U;
  }
  auto& headers = message_.headers;
  const std::size_t colon = line.find(':');
  const bool indented = raw.front() == ' ' || raw.front() == '\t';
  if (colon < line.find_first_of("=\"")) {
    if (headers.size() == max_headers) return false;
    headers.emplace_back(absl::AsciiStrToLower(printable(line.substr(0, colon))),
                         printable(line.substr(colon + 1)));
  } else if (indented && !headers.empty() && headers.back().second.size() < max_line_bytes) {
    headers.back().second += ' ' + line;
  }
  return false;
}

bool MessageReader::take_body(std::string_view& input) {
  const std::string_view part = input.substr(0, body_bytes_.value_or(max_body_bytes) - message_.body.size());
  message_.body += part;
  input.remove_prefix(part.size());
  return !body_bytes_ || message_.body.size() == *body_bytes_;
}

Message MessageReader::finish() {
  part_ = Part::none;
  in_step_ = true;
  return std::exchange(message_, {});
}

}  // namespace ocelli::rtsp
