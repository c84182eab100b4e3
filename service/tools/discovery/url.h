#pragma once

#include <string>
#include <string_view>

namespace ocelli {

// SCHEME://HOST:PORT/REST, as a device gives it. A login in it is dropped.
struct Url {
  std::string scheme;  // in lower case; empty if the text is no URL
  std::string host;    // an IPv6 address has its brackets
  std::string port;    // with its colon, or empty
  std::string rest;

  explicit Url(std::string_view text);

  bool web() const { return scheme == "http" || scheme == "https"; }
  std::string text() const { return scheme + "://" + host + port + rest; }
};

}  // namespace ocelli
