#include "service/node/known_stream.h"

#include <algorithm>
#include <cmath>

#include "vision/error.h"

namespace ocelli {
namespace {

constexpr double fps_jitter = 0.05;
constexpr double bit_rate_jitter = 0.25;
constexpr double max_credible_fps = 240;  // some cameras declare their clock's rate

bool same_format(const std::optional<StreamInfo>& profile, const StreamInfo& stream) {
  return profile && profile->size == stream.size && profile->codec == stream.codec;
}

// A learned profile may name a codec that no operator can.
std::optional<StreamInfo> read_learned(std::string text) {
  constexpr std::string_view other = ":other";
  const auto at = text.find(other);
  if (at != std::string::npos) text.replace(at, other.size(), ":h264");
  try {
    StreamInfo profile = parse_profile(text);
    if (at != std::string::npos) profile.codec = Codec::other;
    return profile;
  } catch (const Error&) {
    return std::nullopt;
  }
}

}  // namespace

KnownStream KnownStream::of(const std::string& declared, const std::string& learned) {
  const auto stated = declared.empty() ? std::nullopt : std::optional(parse_profile(declared));
  const auto stored = learned.empty() ? std::nullopt : read_learned(learned);
  return {stored ? stored : stated, stored.has_value()};
}

std::string KnownStream::learned() const {
  return seen && profile ? to_string(*profile) : "";
}

bool KnownStream::connect(const StreamInfo& stream) {
  const bool credible = stream.fps > 0 && stream.fps <= max_credible_fps;
  const bool expected =
      same_format(profile, stream) && (seen || !credible || stream.fps <= profile->fps * (1 + fps_jitter));
  if (!expected) {
    const double fps = credible ? stream.fps : profile.value_or(StreamInfo{}).fps;
    profile = StreamInfo{stream.size, fps, stream.codec};
  }
  if (stream.reference_frames > 0) profile->reference_frames = stream.reference_frames;
  seen = true;
  return !expected;
}

bool KnownStream::measure(const CameraStatus& status) {
  if (!seen || !delivers_frames(status.state) || status.real_time.verdict == Verdict::unknown ||
      !status.stream || !same_format(profile, *status.stream)) {
    return false;
  }
  const auto differs = [&](double measured, double known, double jitter) {
    return measured > known * (1 + jitter) || (measured > 0 && measured < known * (1 - jitter) &&
                                               status.real_time.verdict == Verdict::real_time);
  };
  const StreamInfo before = *profile;
  const StreamInfo& stream = *status.stream;
  if (differs(stream.fps, before.fps, fps_jitter)) {
    profile->fps = std::clamp(std::round(stream.fps * 10) / 10, 0.1, max_credible_fps);
  }
  const auto bit_rate = static_cast<double>(stream.bits_per_second);
  if (differs(bit_rate, static_cast<double>(before.bits_per_second), bit_rate_jitter)) {
    profile->bits_per_second = std::clamp(std::llround(bit_rate / 1e4), 1LL, 100'000LL) * 10'000;
  }
  // A bit rate follows the scene all day long, so only its first measurement is worth a write.
  return profile->fps != before.fps || (before.bits_per_second == 0 && profile->bits_per_second > 0);
}

}  // namespace ocelli
