#include "pipeline/scene/assignment.h"

#include <gtest/gtest.h>

#include <bitset>
#include <random>

namespace ocelli {
namespace {

// Or -1 if a row or a column comes twice.
double total_gain(std::span<const Pairing> pairs) {
  std::bitset<8> rows;
  std::bitset<8> columns;
  double total = 0;
  for (const Pairing& pair : pairs) {
    rows.set(pair.row);
    columns.set(pair.column);
    total += pair.gain;
  }
  return rows.count() == pairs.size() && columns.count() == pairs.size() ? total : -1;
}

TEST(Assignment, IsAsGoodAsTheBestOfAllSubsets) {
  std::mt19937 random(1);
  for (int round = 0; round < 300; ++round) {
    std::vector<Pairing> possible;
    for (int cell = 0; cell < 20 && possible.size() < 11; ++cell) {
      if (random() % 2 == 0)
        possible.push_back({cell % 5, cell / 5, 0.1 * static_cast<double>(1 + random() % 9)});
    }
    double best = 0;
    for (unsigned subset = 0; subset < 1U << possible.size(); ++subset) {
      std::vector<Pairing> pairs;
      for (std::size_t i = 0; i < possible.size(); ++i) {
        if ((subset >> i & 1U) != 0) pairs.push_back(possible[i]);
      }
      best = std::max(best, total_gain(pairs));
    }
    EXPECT_NEAR(total_gain(best_assignment(possible)), best, 1e-9) << round;
  }
}

}  // namespace
}  // namespace ocelli
