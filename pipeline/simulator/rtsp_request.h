#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace ocelli {

// What a simulated camera looks at in a client's request.
struct RtspRequest {
  std::string method;
  std::string uri;
  int sequence = 0;
  std::string transport;  // the first that it offers, in lower case

  // The number after `name=` in the transport.
  std::optional<int> transport_number(std::string_view name) const;
};

// Takes the next request off the front of `input`, and any interleaved packets before it, such as RTCP.
// Without a whole request, what it leaves must be offered again with more behind it. Throws invalid_argument
// for what is too long to be a request.
std::optional<RtspRequest> take_request(std::string_view& input);

}  // namespace ocelli
