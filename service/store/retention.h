#pragma once

namespace ocelli {

// Events past either limit are removed, oldest first.
struct Retention {
  int max_count = 1'000'000;
  double max_age_days = 30;
};

}  // namespace ocelli
