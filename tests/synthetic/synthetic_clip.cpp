#include "tests/synthetic/synthetic_clip.h"

#include <algorithm>

#include "pipeline/media/video_writer.h"

namespace ocelli {

EncoderOptions encoding_of(const SyntheticScene& scene, Codec codec) {
  StreamInfo profile{scene.options().size, scene.options().fps, codec};
  // A small scene has as many edges as a large one, and would be smeared at a typical rate.
  profile.bits_per_second = std::max<std::int64_t>(bit_rate(profile), 400'000);
  return {profile};
}

std::vector<AccessUnit> encode_scene(const SyntheticScene& scene, int frames, const EncoderOptions& options) {
  return encode_frames(options, frames, [&](int i) { return TimedFrame{scene.frame(i), scene.time(i)}; });
}

void write_scene(const std::filesystem::path& path, const SyntheticScene& scene, int frames,
                 const EncoderOptions& options) {
  VideoWriter writer(path, options);
  for (int i = 0; i < frames; ++i) writer.write(scene.frame(i).view(), scene.time(i));
  writer.finish();
}

}  // namespace ocelli
