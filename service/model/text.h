#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>

namespace ocelli {

// Valid UTF-8 without control characters, which a message's string needs and a terminal or log can show.
std::string printable(std::string_view text);

// Somebody's input, for an error message: printable, short, without secrets, and in quotes.
std::string quote(std::string_view text);

// Of printable text.
std::size_t character_count(std::string_view text);

// Of ASCII letters only.
std::string lower_case(std::string_view text);

std::string join(std::span<const std::string> parts, std::string_view separator);

}  // namespace ocelli
