#include "pipeline/scene/view/grid.h"

#include <gtest/gtest.h>

namespace ocelli::view {
namespace {

TEST(GridTest, WhatFadesAwayEndsAtZero) {
  Grid grid{};
  grid.fill(1);
  approach(grid, {}, 0.25F);
  EXPECT_EQ(grid.front(), 0.75F);
  for (int step = 0; step < 500; ++step) approach(grid, {}, 0.25F);
  EXPECT_EQ(grid, Grid{});
}

}  // namespace
}  // namespace ocelli::view
