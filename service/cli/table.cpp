#include "service/cli/table.h"

#include <glib.h>
#include <unistd.h>

#include <algorithm>
#include <array>

#include "service/model/text.h"

namespace ocelli::cli {

std::string toned(const std::string& text, Tone tone) {
  static const bool colour = isatty(STDOUT_FILENO) == 1 && g_getenv("NO_COLOR") == nullptr;
  constexpr std::array codes = {"", "\033[1m", "\033[32m", "\033[33m", "\033[31m"};
  return colour && tone != Tone::plain ? codes.at(static_cast<std::size_t>(tone)) + text + "\033[0m" : text;
}

std::string Table::text(const std::string& indent) const {
  std::vector<Cell> head;
  std::vector<std::size_t> widths;
  for (const auto& heading : headings_) {
    std::size_t width = 0;
    for (const auto& row : rows_)
      width = std::max(width, character_count(printable(row.at(head.size()).text)));
    head.emplace_back(heading.substr(heading.starts_with('>') ? 1 : 0), Tone::heading);
    widths.push_back(width == 0 ? 0 : std::max(width, head.back().text.size()));
  }

  std::string text;
  const auto add_line = [&](const std::vector<Cell>& row) {
    std::string line;
    for (std::size_t i = 0; i < widths.size(); ++i) {
      if (widths[i] == 0) continue;
      const auto content = printable(row[i].text);
      const std::string padding(widths[i] - character_count(content), ' ');
      const auto shown = content.empty() ? content : toned(content, row[i].tone);
      line += (headings_[i].starts_with('>') ? padding + shown : shown + padding) + "  ";
    }
    line.erase(line.find_last_not_of(' ') + 1);
    if (!line.empty()) text += indent + line + "\n";
  };
  add_line(head);
  for (const auto& row : rows_) add_line(row);
  return text;
}

}  // namespace ocelli::cli
