#pragma once

#include <optional>

namespace ocelli {

enum class StepOutcome { real_time, behind, invalid };

// Chooses the counts of cameras to try: first the estimate, then ever larger strides until the limit is
// between two counts, and then the middle. One thread at a time.
class RampSearch {
 public:
  // It ends once the limit is known to within `precision`, a share, or one camera.
  RampSearch(int estimate, int most, double precision);

  // Empty at the end.
  std::optional<int> next() const { return next_; }
  // Of the count that next() gave. The first invalid step is run again; after any other, only smaller counts
  // are tried.
  void record(StepOutcome outcome);

  int real_time() const { return low_; }
  // The fewest that were not real time, if a valid step showed that.
  std::optional<int> behind() const { return high_is_valid_ ? std::optional(high_) : std::nullopt; }

 private:
  double precision_;
  int low_ = 0;
  int high_;  // no count from here on is tried
  bool high_is_seen_ = false;
  bool high_is_valid_ = false;
  bool retried_ = false;
  double stride_ = 0.1;
  std::optional<int> next_;
};

}  // namespace ocelli
