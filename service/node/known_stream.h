#pragma once

#include <optional>
#include <string>

#include "pipeline/engine/status.h"
#include "pipeline/media/profile.h"
#include "service/node/rate_meter.h"

namespace ocelli {

// The best guess at what a camera sends when its scene is busy, from which its share is worked out. Its rates
// are the highest that it has kept up in the latest week or two, and never less than the operator declared.
class KnownStream {
 public:
  std::optional<StreamInfo> profile;
  bool seen = false;  // it comes from the stream itself, rather than from the operator

  // Either text may be empty. What was `learned` wins, unless it cannot be read. Throws invalid_argument for
  // a bad `declared` one.
  static KnownStream of(const std::string& declared, const std::string& learned);
  // For of(). Empty unless seen.
  std::string learned() const;

  // Takes in what a stream says as it connects. Returns whether the camera must be admitted anew.
  bool connect(const StreamInfo& stream);
  // Takes in the rates of a camera in any state, about once a second. Returns whether learned() changed.
  bool measure(const CameraStatus& status, Instant now);
  // As connect() and measure() together, for the camera's main stream.
  bool measure_main(const CameraStatus& camera, Instant now);
  // For a stream that goes on under another's declaration: its rates are learned afresh.
  void declare_like(const KnownStream& other);

 private:
  struct Rates {
    double fps = 0;
    double bits_per_second = 0;
  };

  void take_early(const StreamRates& rates, Instant now);
  void take_sustained(const StreamRates& rates, bool real_time, Instant now);
  Rates declared_rates() const;

  std::optional<StreamInfo> declared_;
  RateMeter meter_;
  std::optional<Rates> peak_;  // empty until they have been measured
  Rates recent_peak_;
  std::optional<Instant> recent_since_;
  // While `profile` has a frame rate that may be a burst: the one to go back to, and when it was last seen.
  std::optional<double> lasting_fps_;
  Instant burst_seen_;
};

}  // namespace ocelli
