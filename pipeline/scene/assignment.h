#pragma once

#include <span>
#include <vector>

namespace ocelli {

// A row and a column that may go together. Its gain is above zero.
struct Pairing {
  int row = 0;
  int column = 0;
  double gain = 0;
};

// Those with the greatest total gain among which no row or column comes twice.
std::vector<Pairing> best_assignment(std::span<const Pairing> possible);

}  // namespace ocelli
