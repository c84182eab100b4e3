#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "pipeline/capture/rtp_track.h"

namespace ocelli::rtsp {

// An m= line and what follows it.
struct MediaSection {
  std::string media;    // such as "video", in lower case
  std::string profile;  // such as "rtp/avp", in lower case
  std::string control;
  TrackDescription track;  // with the session's keys, if it has none of its own
};

struct Description {
  std::string control;
  std::vector<MediaSection> sections;
};

// Reads SDP (RFC 8866) and refuses nothing: cameras get most lines wrong, and few lines matter.
Description parse_description(std::string_view text);

// The URI of the whole session, from the one that was described, the reply's Content-Base and the session's
// control attribute.
std::string base_uri(const std::string& described, std::string_view content_base, std::string_view control);

// What cameras mean by a track's control attribute, the commonest meaning first. The host in these is only
// ever text in a request.
std::vector<std::string> track_uris(const std::string& described, const std::string& base,
                                    const std::string& control);

}  // namespace ocelli::rtsp
