#pragma once

#include <filesystem>
#include <string>

namespace ocelli {

// The kind of network file system that `path` is on, such as NFS, or empty if it is on none. SQLite's locks
// and its shared memory do not hold across those, and a database there is damaged sooner or later.
std::string network_file_system(const std::filesystem::path& path);

}  // namespace ocelli
