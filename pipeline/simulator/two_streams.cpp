#include "pipeline/simulator/two_streams.h"

#include <algorithm>
#include <cmath>

#include "pipeline/capture/clip_reader.h"
#include "pipeline/simulator/timeline.h"

namespace ocelli {

TwoStreams prepare_two_streams(const std::filesystem::path& path, ClipPreparation preparation,
                               const StreamInfo& main_profile, Seconds main_keyframe_interval) {
  const double declared_fps = ClipReader(path).format().declared_fps;
  const double clip_fps = declared_fps > 0 ? declared_fps : StreamInfo().fps;
  const double fps = preparation.profile ? preparation.profile->fps : clip_fps;
  if (fps != main_profile.fps) {
    preparation.encoding.speed = std::max(std::max(fps, main_profile.fps) / clip_fps, 1.0);
  }
  TwoStreams streams{.substream = prepare_clip(path, preparation)};

  const Seconds halfway = std::min<Seconds>(main_keyframe_interval, Timeline(streams.substream).length()) / 2;
  preparation.profile = main_profile;
  preparation.encoding.keyframe_interval = main_keyframe_interval;
  preparation.encoding.start = Seconds(std::floor(halfway.count() * main_profile.fps) / main_profile.fps);
  streams.main = {prepare_clip(path, preparation), std::chrono::round<MediaTime>(preparation.encoding.start)};
  return streams;
}

}  // namespace ocelli
