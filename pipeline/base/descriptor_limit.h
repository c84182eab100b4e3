#pragma once

#include <cstdint>

namespace ocelli {

// Raises this process's soft limit on open files to the hard one, and returns the limit now in force. Call it
// at the start: a camera takes up to six descriptors, and GLib aborts the process when there is none left.
std::uint64_t raise_descriptor_limit();

}  // namespace ocelli
