#pragma once

#include <filesystem>

namespace ocelli {

// Writes 32 random bytes as one line of hexadecimal digits. Only this user may read it, and with `for_group`
// its group too. Throws, naming the file.
void create_secret_file(const std::filesystem::path& file, bool for_group = false);

}  // namespace ocelli
