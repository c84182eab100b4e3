#include "pipeline/media/encoder_properties.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "pipeline/media/encoder.h"
#include "vision/error.h"
#include "vision/host.h"

namespace ocelli {
namespace {

using Properties = CodecTraits::Properties;

// How much more finely a keyframe that bursts is quantised than other pictures. Otherwise it is 1.4.
constexpr int burst_ratio = 4;

std::int64_t kilobits_per_second(const EncoderOptions& options) {
  return std::min<std::int64_t>(bit_rate(options.profile) / 1000, 100'000);
}

int keyframe_interval(const EncoderOptions& options) {
  if (options.keyframe_interval > 0) return options.keyframe_interval;
  return std::max(1, static_cast<int>(std::lround(2 * options.profile.fps)));
}

// Over which the bit rate is held. No picture is larger than the bits of that time.
int buffer_milliseconds(const EncoderOptions& options) {
  return options.rate_control == RateControl::bursts ? 2000 : 600;
}

int lookahead(const EncoderOptions& options) {
  return options.b_frames + 5;
}

// Rate control over several threads is not repeatable, and small pictures gain little from them. With
// 16, x264 spent 44% more than its bit rate in the first seconds.
int threads(const EncoderOptions& options) {
  if (options.rate_control == RateControl::quick) return 1;
  return options.profile.size.pixels() <= Size{640, 480}.pixels() ? 1 : std::min(host_threads(), 4);
}

// x264 and x265 spell these options alike.
std::string layout_of(const EncoderOptions& options) {
  std::string layout = fmt::format("scenecut=0:open-gop={:d}", options.refresh == Refresh::open_gop);
  if (options.refresh == Refresh::gradual) layout += ":intra-refresh=1:repeat-headers=1";
  if (options.slices > 1) layout += fmt::format(":slices={}", options.slices);
  return layout;
}

}  // namespace

Properties x264_properties(const EncoderOptions& options) {
  if (options.rate_control == RateControl::quick) {
    // The fastest preset, but with the loop filter and arithmetic coding, which cost little for what they
    // save.
    return {{"speed-preset", "ultrafast"},
            {"pass", "qual"},
            {"quantizer", "24"},
            {"bitrate", std::to_string(kilobits_per_second(options))},
            {"vbv-buf-capacity", "2000"},
            {"key-int-max", std::to_string(keyframe_interval(options))},
            {"threads", "1"},
            {"option-string", "cabac=1:deblock=0,0:rc-lookahead=0:sync-lookahead=0"}};
  }
  std::string more = layout_of(options);
  // A camera cannot see ahead which blocks will be referred to, and spreads its bits over all of them.
  if (options.rate_control != RateControl::best_picture) more += ":mbtree=0:weightp=0:b-pyramid=none";
  if (options.rate_control == RateControl::bursts) more += fmt::format(":ipratio={}", burst_ratio);
  return {{"speed-preset", "veryfast"},
          {"bitrate", std::to_string(kilobits_per_second(options))},
          {"vbv-buf-capacity", std::to_string(buffer_milliseconds(options))},
          {"key-int-max", std::to_string(keyframe_interval(options))},
          {"bframes", std::to_string(options.b_frames)},
          {"b-adapt", "false"},
          {"ref", std::to_string(options.reference_frames)},
          {"rc-lookahead", std::to_string(lookahead(options))},
          {"threads", std::to_string(threads(options))},
          {"option-string", more}};
}

Properties x265_properties(const EncoderOptions& options) {
  if (constexpr int most = 7; options.reference_frames > most) {
    throw Error(ErrorCode::unsupported,
                fmt::format("cannot encode H.265 with over {} reference frames", most));
  }
  const std::int64_t kilobits = kilobits_per_second(options);
  std::string more = fmt::format(
      "{}:bframes={}:b-adapt=0:ref={}:rc-lookahead={}:pools={}:frame-threads=1:info=0", layout_of(options),
      options.b_frames, options.reference_frames, lookahead(options), threads(options));
  if (options.rate_control != RateControl::best_picture) {
    // The fastest preset leaves out small blocks and the second loop filter, which a camera's decoder pays
    // for.
    more += fmt::format(":min-cu-size=8:sao=1:cutree=0:b-pyramid=0:vbv-maxrate={}:vbv-bufsize={}", kilobits,
                        std::max<std::int64_t>(1, kilobits * buffer_milliseconds(options) / 1000));
  }
  if (options.rate_control == RateControl::bursts) more += fmt::format(":ipratio={}", burst_ratio);
  return {{"speed-preset", "ultrafast"},
          {"bitrate", std::to_string(kilobits)},
          {"key-int-max", std::to_string(keyframe_interval(options))},
          {"option-string", more}};
}

Properties jpeg_properties(const EncoderOptions& options) {
  if (options.rate_control == RateControl::best_picture) return {};
  // JPEG has no rate control. The percentage by which its standard tables are scaled is about 30 at 1.2 bits
  // a pixel, and libjpeg's quality is another way to state that percentage.
  const StreamInfo& profile = options.profile;
  const double bits_a_pixel =
      static_cast<double>(bit_rate(profile)) / profile.fps / static_cast<double>(profile.size.pixels());
  const double percent = 30 * std::pow(1.2 / bits_a_pixel, 1.5);
  const double quality = percent <= 100 ? 100 - percent / 2 : 5000 / percent;
  return {{"quality", std::to_string(std::clamp(std::lround(quality), 1L, 99L))}};
}

}  // namespace ocelli
