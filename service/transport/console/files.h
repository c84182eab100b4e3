#pragma once

#include <optional>
#include <string_view>

namespace ocelli {

struct ConsoleFile {
  std::string_view mime_type;
  std::string_view bytes;
};

// A file of the console, by its path in a URL. Any thread may call it.
std::optional<ConsoleFile> console_file(std::string_view path);
// Those of them that are files of web/. The build defines this, in embed.cmake.
std::optional<ConsoleFile> embedded_file(std::string_view path);

}  // namespace ocelli
