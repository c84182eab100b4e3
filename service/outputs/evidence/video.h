#pragma once

#include <limits>
#include <string>

#include "ocelli/v1/event.pb.h"
#include "service/outputs/evidence/cut.h"
#include "service/outputs/evidence/served_file.h"

namespace ocelli {

struct VideoOptions {
  bool h264 = false;  // otherwise it has the codec of its largest pictures
  std::uint64_t max_bytes =
      std::numeric_limits<std::uint64_t>::max();  // of its pictures, where it ends early
};

// A cut as one MP4 or QuickTime file.
struct Video {
  ServedFile file;
  bool quicktime = false;
  v1::ExportVideoResponse contents;  // without a part
};

// Whether make_video() has to encode pieces of another codec again, which takes seconds.
bool needs_encoding(const Cut& cut, const VideoOptions& options);

// The cut has a piece. Throws `resource_exhausted` if too much would have to be encoded for `h264`. Without
// that, such pieces become gaps.
Video make_video(const EvidenceStore& store, const Cut& cut, const VideoOptions& options);

// A whole clip's file, encoded again. Throws as make_video() does for `h264`.
Video h264_of_file(const std::filesystem::path& path);

}  // namespace ocelli
