#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "service/outputs/sinks/receiver.h"

// Notifications for a phone, as the push service ntfy takes them: https://docs.ntfy.sh/publish/
namespace ocelli {

// Each header is one line of ASCII.
struct Post {
  std::vector<std::string> headers;
  std::string body;
};

// `time_zone` is an IANA name, or empty for the service's own.
Post ntfy_post(const Notice& notice, const std::string& time_zone);

// What is worth waking somebody for, unless the receiver names its types.
std::vector<int> ntfy_types();

// The header for the file's one line, which is an access token or USER:PASSWORD. Throws, naming the file.
std::string ntfy_login(const std::string& path);

// Throws InvalidSetting unless a URL's path ends in a topic.
void check_ntfy_path(std::string_view path);

// The server's own words in the body of a refusal. Empty if it has none.
std::string ntfy_complaint(const std::string& body);

}  // namespace ocelli
