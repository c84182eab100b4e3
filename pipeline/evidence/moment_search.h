#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "pipeline/evidence/footage.h"
#include "pipeline/evidence/likeness.h"

namespace ocelli {

// A picture is of its event if it was taken no further from it than this.
inline constexpr std::chrono::milliseconds same_moment{190};

// Finds the main stream's picture of a frame of the analysed stream, and learns their alignment on the way.
//
// The streams' own clocks have nothing in common, and cameras' RTCP reports are often false. So it takes the
// picture that arrived with the frame, allowing for the lag, and checks that what moved is at the same place
// in both. Only if it is not does it search the seconds around, which gives a new lag.
//
// It works in steps, between which it waits for packets without a thread. One thread at a time.
class MomentSearch {
 public:
  struct Picture {
    Image image;  // of the analysed stream's view, with its privacy areas blanked
    Colorimetry colorimetry;
  };

  // `seen` has its source picture, and was taken at `seen_at`, shortly after `event`.
  MomentSearch(std::shared_ptr<Footage> footage, const FrameReport& seen, Instant seen_at, Instant event);

  // Whether the packets for the next step are there, or will not come.
  bool ready(Instant now) const;
  // Decodes, and says whether the search has ended.
  bool step();
  // Whether any step has been made.
  bool begun() const { return stage_ != Stage::first_try; }

  // Empty if the main stream has none.
  std::optional<Picture>& picture() { return picture_; }
  // Why it has none, or what is doubtful about it.
  const std::string& problem() const { return problem_; }

 private:
  enum class Stage { first_try, searching, second_try };
  struct Lags {
    Seconds least{};
    Seconds most{};
  };

  bool try_lag();
  bool search();
  Instant at_lag(Seconds lag) const;

  const std::shared_ptr<Footage> footage_;
  const Likeness likeness_;
  const Instant seen_at_;
  const Instant event_;
  Stage stage_ = Stage::first_try;
  std::vector<Lags> unsearched_;  // the next is last
  double worst_difference_ = 0;
  std::optional<Picture> picture_;
  std::string problem_;
};

// When the analysed stream's frame was taken.
Instant taken_at(const Footage& footage, const FrameReport& report);

}  // namespace ocelli
