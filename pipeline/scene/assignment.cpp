// Successive longest paths: each round adds one pair, along the chain of exchanges that gains the most. An
// object overlaps few others, so there are few pairs and the chains are short.

#include "pipeline/scene/assignment.h"

#include <algorithm>
#include <limits>

namespace ocelli {
namespace {

constexpr double unreached = -std::numeric_limits<double>::infinity();
constexpr double least_gain = 1e-9;  // less is rounding

// Of a row or a column.
struct Place {
  const Pairing* chosen = nullptr;
  // The best chain that starts at a free row and ends here.
  double gain = unreached;
  const Pairing* last = nullptr;
};

void find_chains(std::span<const Pairing> possible, std::span<Place> rows, std::span<Place> columns) {
  for (Place& row : rows) row.gain = row.chosen ? unreached : 0;
  for (Place& column : columns) column.gain = unreached;
  for (bool better = true; better;) {
    better = false;
    for (const Pairing& pair : possible) {
      Place& column = columns[pair.column];
      const double gain = rows[pair.row].gain + pair.gain;
      if (column.chosen == &pair || gain <= column.gain + least_gain) continue;
      column.gain = gain;
      column.last = &pair;
      if (column.chosen) rows[column.chosen->row].gain = gain - column.chosen->gain;
      better = true;
    }
  }
}

}  // namespace

std::vector<Pairing> best_assignment(std::span<const Pairing> possible) {
  if (possible.empty()) return {};
  std::vector<Place> rows(std::ranges::max(possible, {}, &Pairing::row).row + 1);
  std::vector<Place> columns(std::ranges::max(possible, {}, &Pairing::column).column + 1);
  const auto free_gain = [](const Place& column) { return column.chosen ? unreached : column.gain; };
  for (;;) {
    find_chains(possible, rows, columns);
    const Place& end = *std::ranges::max_element(columns, {}, free_gain);
    if (free_gain(end) <= least_gain) break;
    for (const Pairing* pair = end.last; pair;) {
      const Pairing* given_up = rows[pair->row].chosen;
      rows[pair->row].chosen = columns[pair->column].chosen = pair;
      pair = given_up ? columns[given_up->column].last : nullptr;
    }
  }
  std::vector<Pairing> chosen;
  for (const Place& row : rows) {
    if (row.chosen) chosen.push_back(*row.chosen);
  }
  return chosen;
}

}  // namespace ocelli
