#pragma once

#include <string>
#include <string_view>

namespace ocelli {

// Of HOST or HOST:PORT, in lower case and without brackets or a final dot. Empty if the text is neither.
std::string host_of(std::string_view authority);

// Whether it is an IP address, which unlike a name nobody can point elsewhere.
bool is_numeric(const std::string& host);

// Whether the page that an Origin header names was served under this Host header.
bool is_same_origin(std::string_view origin, std::string_view host);

}  // namespace ocelli
