#pragma once

#include <optional>
#include <string_view>

namespace ocelli {

struct ConsoleFile {
  std::string_view mime_type;
  std::string_view bytes;
};

// A file of web/, by its path in a URL. The build defines this, in embed.cmake.
std::optional<ConsoleFile> console_file(std::string_view path);

}  // namespace ocelli
