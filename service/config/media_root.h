#pragma once

#include <filesystem>

namespace ocelli {

// The real path of a file that may be a camera. A relative `file` starts at `root`. Throws permission_denied
// if `root` is empty or the file lies outside it, links followed, whether or not it exists.
std::filesystem::path resolve_media_file(const std::filesystem::path& root,
                                         const std::filesystem::path& file);

}  // namespace ocelli
