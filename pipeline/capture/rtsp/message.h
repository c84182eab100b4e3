#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace ocelli::rtsp {

// A camera's reply, or its request. No text but the body holds a control character.
struct Message {
  int status = 0;                                            // of a reply
  std::string method;                                        // of a request
  std::vector<std::pair<std::string, std::string>> headers;  // with names in lower case
  std::string body;

  bool ok() const { return status >= 200 && status < 300; }
  // The first with this name, or nothing.
  std::string_view header(std::string_view name) const;
  // All with this name, as one list.
  std::string list(std::string_view name) const;
};

// The digits with which `text` starts, after any spaces, if they are at most `max`.
std::optional<int> leading_number(std::string_view text, int max);

// The number after `name=` in a header such as Transport or Session, whatever separates its parameters.
std::optional<int> numeric_parameter(std::string_view header, std::string_view name, int max);

// Trimmed, and without control characters, so that it is safe to send back.
std::string printable(std::string_view text);

}  // namespace ocelli::rtsp
