#pragma once

#include "pipeline/simulator/simulator.h"
#include "pipeline/simulator/simulator_clip.h"

namespace ocelli {

struct TwoStreams {
  std::vector<AccessUnit> substream;
  MainClip main;
};

// One clip as both of a camera's streams. `preparation` is the substream's, and the main stream differs only
// by the last two arguments. Its keyframes come half an interval later, and both play at the speed that the
// higher frame rate needs. Throws as prepare_clip() does.
TwoStreams prepare_two_streams(const std::filesystem::path& path, ClipPreparation preparation,
                               const StreamInfo& main_profile, Seconds main_keyframe_interval);

}  // namespace ocelli
