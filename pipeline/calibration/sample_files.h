#pragma once

#include <string_view>

namespace ocelli {

// The bytes of samples/NAME.mkv, which embed.cmake builds into the program. Empty if there is no such file.
std::string_view sample_file(std::string_view name);

}  // namespace ocelli
