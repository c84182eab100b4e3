#pragma once

#include <cstddef>
#include <filesystem>
#include <string>

namespace ocelli {

// As UTF-8 without a byte order mark, also where it was saved as UTF-16. Throws, naming the file, if it
// cannot be read or is longer than `max_bytes`.
std::string read_text_file(const std::filesystem::path& path, std::size_t max_bytes);

// The file's one line, without its line ending.
std::string read_password_file(const std::filesystem::path& path);

}  // namespace ocelli
