// Linked into programs under AddressSanitizer. GLib abandons its table of names each time that it grows, and
// has no frame pointers, so a suppression for that would hide every leaked GStreamer object too. Instead the
// table grows to its last size before main(), while LeakSanitizer looks away.
#include <sanitizer/lsan_interface.h>

#include <cstdint>
#include <string>

// Null in a program without GLib.
extern "C" [[gnu::weak]] std::uint32_t g_quark_from_string(const char* name);

namespace {

constexpr int names = 1 << 15;

// Runs before any library's constructor, of which GLib's makes the first table.
[[gnu::used, gnu::section(".preinit_array")]] void (*const look_away)() = __lsan_disable;

[[gnu::constructor]] void grow_table() {
  for (int i = 0; i < names && g_quark_from_string != nullptr; ++i)
    g_quark_from_string(std::to_string(i).c_str());
  __lsan_enable();
}

}  // namespace
