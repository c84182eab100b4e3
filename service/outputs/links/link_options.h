#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "vision/time.h"

namespace ocelli {

// Where others reach the HTTP port.
struct PublicUrl {
  std::string text;    // without a slash at its end
  std::string host;    // in lower case; an IPv6 address has no brackets
  std::string prefix;  // its path, decoded

  // Throws InvalidSetting, with the path "public_url".
  static PublicUrl parse(const std::string& url);
};

struct LinkOptions {
  std::optional<PublicUrl> public_url;  // by default, the HTTP address
  std::filesystem::path key_file;       // with none, no link is made or taken
  Seconds lifetime = std::chrono::hours(24);
};

// The file's one line. Throws, naming the file, also for a key that is short enough to guess.
std::string read_link_key(const std::filesystem::path& file);

}  // namespace ocelli
