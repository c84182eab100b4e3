#pragma once

#include <cstddef>
#include <filesystem>
#include <string>

#include "vision/time.h"

namespace ocelli {

// A file that is known by its contents, and so may come from anywhere.
struct PinnedFile {
  std::string url;     // http, https or file
  std::string sha256;  // in lower-case hexadecimal
  std::size_t bytes = 0;
};

// Makes `target` that file, readable by all, in one step. Returns false if it was that already. A failure
// names its cause and leaves `target` as it was. It gives up on a server that is silent for `patience`.
bool download(const PinnedFile& file, const std::filesystem::path& target, Seconds patience = Seconds(15));

}  // namespace ocelli
