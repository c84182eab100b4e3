#include "pipeline/simulator/rtsp_request.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <charconv>
#include <cstdint>

#include "pipeline/simulator/rtp_clip.h"
#include "vision/error.h"

namespace ocelli {
namespace {

constexpr std::size_t max_request_bytes = 16 << 10;

// Takes what comes before `end` off the front of `text`, and `end` too.
std::string_view take_until(std::string_view& text, char end) {
  const std::string_view taken = text.substr(0, text.find(end));
  text.remove_prefix(std::min(taken.size() + 1, text.size()));
  return taken;
}

std::optional<int> leading_number(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(' '), text.size()));
  int number = 0;
  const bool read = std::from_chars(text.data(), text.data() + text.size(), number).ec == std::errc{};
  return read && number >= 0 ? std::optional(number) : std::nullopt;
}

// False if a packet is not whole yet.
bool skip_to_request(std::string_view& input) {
  while (input.find_first_of("$\r\n") == 0) {
    std::size_t size = 1;
    if (input.front() == '$') {
      if (input.size() < interleave_bytes) return false;
      size =
          interleave_bytes + (static_cast<std::uint8_t>(input[2]) << 8 | static_cast<std::uint8_t>(input[3]));
      if (input.size() < size) return false;
    }
    input.remove_prefix(size);
  }
  return true;
}

[[noreturn]] void refuse_length() {
  throw Error(ErrorCode::invalid_argument, "the request is too long");
}

}  // namespace

std::optional<int> RtspRequest::transport_number(std::string_view name) const {
  const std::string key = ';' + std::string(name) + '=';
  const std::size_t at = transport.find(key);
  if (at == std::string::npos) return std::nullopt;
  return leading_number(std::string_view(transport).substr(at + key.size()));
}

std::optional<RtspRequest> take_request(std::string_view& input) {
  if (!skip_to_request(input)) return std::nullopt;
  std::string_view rest = input.substr(0, max_request_bytes);
  RtspRequest request;
  std::size_t body = 0;
  for (bool first = true; rest.find('\n') != std::string_view::npos; first = false) {
    std::string_view line = take_until(rest, '\n');
    line = take_until(line, '\r');
    if (first) {
      request.method = take_until(line, ' ');
      request.uri = take_until(line, ' ');
    } else if (line.empty()) {
      if (body > rest.size()) break;
      input.remove_prefix(static_cast<std::size_t>(rest.data() - input.data()) + body);
      return request;
    } else {
      const std::string name = absl::AsciiStrToLower(std::string(take_until(line, ':')));
      if (name == "cseq") request.sequence = leading_number(line).value_or(0);
      if (name == "content-length") body = leading_number(line).value_or(0);
      if (name == "transport") request.transport = absl::AsciiStrToLower(std::string(take_until(line, ',')));
    }
  }
  if (input.size() >= max_request_bytes) refuse_length();
  return std::nullopt;
}

}  // namespace ocelli
