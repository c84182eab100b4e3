#pragma once

#include <cstdint>
#include <string>
#include <string_view>

// Numbers as people read them.
namespace ocelli::cli {

std::string count(std::uint64_t value);                           // 12,345
std::string counted(std::uint64_t value, std::string_view noun);  // 1 camera, 2 cameras
std::string rounded(double value);                                // to three digits or a whole number: 0.0123
std::string percent(double ratio);
std::string bytes(double value);                        // 1.5 GiB
std::string rate(double value, std::string_view unit);  // 4.1 Mb/s
std::string duration(double seconds);                   // 12 ms, 3.4 s, 5 min, 2 h, 3 d
std::string clock_position(double seconds);             // 1:02.40
std::string bar(double ratio);                          // 20 characters wide

}  // namespace ocelli::cli
