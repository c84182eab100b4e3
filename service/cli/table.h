#pragma once

#include <string>
#include <vector>

namespace ocelli::cli {

enum class Tone { plain, heading, good, warning, bad };

// In colour, if standard output is a terminal and NO_COLOR is not set.
std::string toned(const std::string& text, Tone tone);

struct Cell {
  Cell(std::string content, Tone shown_as = Tone::plain) : text(std::move(content)), tone(shown_as) {}
  Cell(const char* content) : text(content) {}

  std::string text;
  Tone tone = Tone::plain;
};

// Columns as wide as their content. A heading that starts with '>' aligns its column to the right. A column
// with no content is left out, and so is a row of headings that are all empty.
class Table {
 public:
  explicit Table(std::vector<std::string> headings) : headings_(std::move(headings)) {}

  void add(std::vector<Cell> row) { rows_.push_back(std::move(row)); }
  std::string text(const std::string& indent = {}) const;

 private:
  std::vector<std::string> headings_;
  std::vector<std::vector<Cell>> rows_;
};

}  // namespace ocelli::cli
