#pragma once

#include <string_view>

#include "pipeline/capture/rtp/depacketizer.h"

namespace ocelli::rtp {

// A way in which RTP carries video.
struct Encoding {
  std::string_view name;  // as in SDP, in lower case
  std::string_view title;
  std::optional<int> static_type;
  const char* depayloader = nullptr;  // GStreamer's element, where Ocelli has no depacketizer of its own
  // Every payload starts with a header, so none looks like another encoding's by chance.
  bool has_headers = false;

  // Throws `unsupported` for a missing GStreamer element.
  std::unique_ptr<Depacketizer> open(const Setting& setting) const;
};

// What a format declares, by its name, its static payload type or its parameters. Null if that cannot be
// played.
const Encoding* declared_encoding(const RtpFormat& format);

// What a payload's first bytes suggest.
struct Guess {
  const Encoding* encoding = nullptr;
  bool sure = false;  // it is where such a stream starts, and is most unlikely to be anything else
};
Guess guess_encoding(Bytes payload);

}  // namespace ocelli::rtp
