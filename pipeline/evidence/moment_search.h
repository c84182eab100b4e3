#pragma once

#include <map>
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
// The streams' own clocks have nothing in common, and not every camera's RTCP reports can be trusted. So it
// takes the pictures that arrived with the frame, allowing for the lag, and checks that what moved is at the
// same place in one of them. Only if it is not does it search the seconds around, which gives a new lag.
//
// It works in steps, between which it waits for packets without a thread. One thread at a time.
class MomentSearch {
 public:
  struct Picture {
    Image image;  // in the end, of the analysed stream's view, and with its privacy areas blanked
    Colorimetry colorimetry;
    std::vector<Framing> framings;  // that it may still have, in the end
  };

  // `seen` has its source picture, and was taken at `seen_at`, shortly after `event`.
  MomentSearch(std::shared_ptr<Footage> footage, const FrameReport& seen, Instant seen_at, Instant event);

  // Whether the packets for the next step are there, or will not come.
  bool ready(Instant now) const;
  // Decodes, and says whether the search has ended.
  bool step();
  bool begun() const { return begun_; }

  // Once it has ended. Empty if the main stream has none.
  std::optional<Picture>& picture() { return picture_; }
  // Why it has none, or what is doubtful about it.
  const std::string& problem() const { return problem_; }

 private:
  struct Lags {
    Seconds least{};
    Seconds most{};
  };
  struct Candidate {
    Picture picture;
    Seconds lag{};
    double difference = 0;
    double cost = 0;  // the difference, and a little more for a change of the lag
  };

  bool expect();
  void compare(Lags lags);
  bool found() const;
  void look_at(const Picture& picture);
  Alignment note_outcome(bool matched);
  void end();
  Instant at_lag(Seconds lag) const;

  const std::shared_ptr<Footage> footage_;
  const Likeness likeness_;
  const Instant seen_at_;
  const Instant event_;
  const Seconds known_lag_;
  bool begun_ = false;
  std::vector<Lags> unsearched_;  // the next is last
  Seconds expected_lag_{};        // of the picture that the known lag gives
  double expected_difference_ = 0;
  std::map<Seconds, double> differences_;  // by lag
  std::optional<Candidate> best_;
  std::optional<Picture> picture_;  // until the end, the expected one
  std::string problem_;
};

// When the analysed stream's frame was taken.
Instant taken_at(const Footage& footage, const FrameReport& report);

}  // namespace ocelli
