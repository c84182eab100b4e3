#include "bench/harness/coded_clip.h"

#include <fmt/core.h>

#include "pipeline/capture/clip_reader.h"
#include "pipeline/media/encoder.h"
#include "pipeline/simulator/simulator_clip.h"

namespace ocelli::bench {
namespace {

Clip encoded_footage(Session& session, Codec codec) {
  constexpr int frames = 50;  // one keyframe interval
  const std::span<const Image> footage = session.footage().at(full_hd);
  const EncoderOptions camera{.profile = {.size = full_hd, .fps = camera_fps, .codec = codec},
                              .rate_control = RateControl::steady,
                              .noise = CameraEncoding().noise};
  return encode_frames(camera, frames, [&](int i) {
    return TimedFrame{footage[swing(i, static_cast<int>(footage.size()))],
                      std::chrono::round<MediaTime>(Seconds(i / camera_fps))};
  });
}

Clip start_of(const std::filesystem::path& path, std::optional<Codec> codec) {
  constexpr std::size_t max_units = 500;
  ClipReader reader(path);
  Clip clip;
  for (auto unit = reader.next(); unit && clip.size() < max_units; unit = reader.next()) {
    if (unit->keyframe || !clip.empty()) clip.push_back(std::move(*unit));
  }
  if (clip.empty() || (codec && clip.front().format->codec != codec)) {
    throw Error(ErrorCode::invalid_argument, fmt::format("{} holds no {} keyframe", path.string(),
                                                         to_string(codec.value_or(reader.format().codec))));
  }
  return clip;
}

}  // namespace

std::vector<ClipSource> clips_to_decode(Session& session) {
  const Options& options = session.options();
  std::vector<ClipSource> sources;
  sources.reserve(options.decode.size());
  for (const auto& path : options.decode) {
    sources.push_back({path.stem(), [path] { return start_of(path, std::nullopt); }});
  }
  if (!sources.empty()) return sources;
  for (const Codec codec : {Codec::h264, Codec::h265}) {
    const auto& path = codec == Codec::h264 ? options.h264 : options.h265;
    sources.push_back({std::string(to_string(codec)), [&session, path, codec] {
                         return path.empty() ? encoded_footage(session, codec) : start_of(path, codec);
                       }});
  }
  return sources;
}

std::string describe(const Clip& clip) {
  double bytes = 0;
  for (const AccessUnit& unit : clip) bytes += static_cast<double>(unit.bytes.size());
  const StreamFormat& format = *clip.front().format;
  return fmt::format("{} {}, {:.1f} Mb/s at 25 fps", to_string(format.codec), size_name(format.size),
                     8e-6 * bytes * camera_fps / static_cast<double>(clip.size()));
}

}  // namespace ocelli::bench
