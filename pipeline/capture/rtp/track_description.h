#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "vision/geometry.h"

namespace ocelli {

// One payload type of a track.
struct RtpFormat {
  int payload_type = 0;
  std::string encoding;    // of a=rtpmap, in any case; empty if there is none
  int clock_rate = 0;      // 0 if not given
  std::string parameters;  // the text of a=fmtp after the payload type

  // Empty if it is not given. `name` is in lower case.
  std::string_view parameter(std::string_view name) const;
  // Those in the sprop parameters of H.264 and H.265, in Annex B form.
  std::vector<std::uint8_t> parameter_sets() const;
};

// What a session description says of one track.
struct TrackDescription {
  std::vector<RtpFormat> formats;
  std::map<std::string, std::string> attributes;  // its other a= lines, with names in lower case

  // By whichever of the vendors' attributes it has.
  std::optional<Size> size() const;
  double fps() const;  // 0 if it does not say
};

}  // namespace ocelli
