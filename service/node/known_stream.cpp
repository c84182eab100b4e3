#include "service/node/known_stream.h"

#include <algorithm>
#include <cmath>

#include "vision/error.h"

namespace ocelli {
namespace {

constexpr double fps_jitter = 0.05;
constexpr double bit_rate_jitter = 0.1;
// A few seconds hold one keyframe more or less.
constexpr double early_jitter = 0.25;
constexpr std::chrono::minutes burst_lapse{10};
constexpr std::chrono::weeks peak_memory{1};
constexpr double max_credible_fps = 240;  // some cameras declare their clock's rate

double rounded_fps(double fps) {
  return std::clamp(std::round(fps * 10) / 10, 0.1, max_credible_fps);
}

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
  KnownStream known;
  known.profile = stored ? stored : stated;
  known.seen = stored.has_value();
  known.declared_ = stated;
  // Without a bit rate, its frame rate is only what the stream said.
  if (stored && stored->bits_per_second > 0)
    known.peak_ = {stored->fps, static_cast<double>(stored->bits_per_second)};
  return known;
}

std::string KnownStream::learned() const {
  if (!seen || !profile) return "";
  StreamInfo lasting = *profile;
  if (lasting_fps_) {
    if (lasting.bits_per_second > 0)
      lasting.bits_per_second =
          rounded_bit_rate(static_cast<double>(lasting.bits_per_second) * *lasting_fps_ / lasting.fps);
    lasting.fps = *lasting_fps_;
  }
  return to_string(lasting);
}

KnownStream::Rates KnownStream::declared_rates() const {
  if (!profile || !same_format(declared_, *profile)) return {};
  return {declared_.value().fps, static_cast<double>(declared_.value().bits_per_second)};
}

void KnownStream::declare_like(const KnownStream& other) {
  declared_ = other.declared_;
  peak_.reset();
  recent_since_.reset();
}

bool KnownStream::connect(const StreamInfo& stream) {
  const bool credible = stream.fps > 0 && stream.fps <= max_credible_fps;
  const StreamInfo before = profile.value_or(StreamInfo{});
  const bool same = same_format(profile, stream);
  const bool faster = !seen && credible && stream.fps > before.fps * (1 + fps_jitter);
  StreamInfo next = stream;
  next.fps = credible && (!same || faster) ? stream.fps : before.fps;
  next.bits_per_second = same ? before.bits_per_second : 0;
  if (same && stream.reference_frames == 0) next.reference_frames = before.reference_frames;
  // A keyframe may not show them.
  next.b_frames |= same && before.b_frames;
  if (!same) {
    const std::optional<StreamInfo> declared = declared_;
    *this = {};
    declared_ = declared;
  }
  profile = next;
  seen = true;
  return !same || faster || stream.chroma != before.chroma || stream.bit_depth != before.bit_depth;
}

bool KnownStream::measure(const CameraStatus& status, Instant now) {
  if (!seen || !profile) return false;
  if (lasting_fps_ && now - burst_seen_ > burst_lapse) {
    // It was parked or went away before it could show that the rate lasts.
    profile = read_learned(learned());
    lasting_fps_.reset();
  }
  // One that waits for its decoder or for a keyframe is sending all the same.
  const bool connected = delivers_frames(status.state) || status.state == CameraState::connecting ||
                         status.state == CameraState::stalled;
  if (!connected || status.flooding || !status.stream || !same_format(profile, *status.stream)) {
    meter_ = {};
    return false;
  }
  const StreamInfo before = profile.value();
  profile->b_frames |= status.stream->b_frames;
  if (const auto rates = meter_.add(status.frames, now); rates && rates->fps > 0) {
    if (rates->sustained) profile->b_frames = status.stream->b_frames;
    rates->sustained ? take_sustained(*rates, status.real_time.verdict == Verdict::real_time, now)
                     : take_early(*rates, now);
  }
  return profile != before;
}

bool KnownStream::measure_main(const CameraStatus& camera, Instant now) {
  const std::optional<MainStreamStatus>& main = camera.main;
  if (!main || !main->wanted || !delivers_frames(main->state) || !main->stream) {
    meter_ = {};
    return false;
  }
  const bool news = !seen || !same_format(profile, *main->stream);
  if (news) connect(*main->stream);
  const CameraStatus status{.state = main->state,
                            .stream = main->stream,
                            .frames = {main->received_frames, main->received_bytes},
                            .real_time = camera.real_time};
  return measure(status, now) || news;
}

// Soon enough to make room before a dear camera holds up the others. It only ever raises a share.
void KnownStream::take_early(const StreamRates& rates, Instant now) {
  StreamInfo& stream = profile.value();
  if (rates.fps > stream.fps * (1 + early_jitter)) {
    lasting_fps_ = lasting_fps_.value_or(stream.fps);
    if (stream.bits_per_second > 0)
      stream.bits_per_second =
          rounded_bit_rate(static_cast<double>(stream.bits_per_second) * rounded_fps(rates.fps) / stream.fps);
    stream.fps = rounded_fps(rates.fps);
  }
  if (lasting_fps_) burst_seen_ = now;
  const double bits = rates.bits_per_frame * std::min(rates.fps, stream.fps);
  if (bits > static_cast<double>(bit_rate(stream)) * (1 + early_jitter))
    stream.bits_per_second = rounded_bit_rate(bits);
}

void KnownStream::take_sustained(const StreamRates& rates, bool real_time, Instant now) {
  StreamInfo& stream = profile.value();
  const Rates present{rates.fps, rates.fps * rates.bits_per_frame};
  // A host that is behind may not be reading all that is sent.
  if (!peak_ && !real_time && present.fps < lasting_fps_.value_or(stream.fps) * (1 - fps_jitter)) return;

  if (!recent_since_ || now - *recent_since_ > peak_memory) {
    if (recent_since_) peak_ = recent_peak_;
    recent_peak_ = {};
    recent_since_ = now;
  }
  recent_peak_ = {std::max(recent_peak_.fps, present.fps),
                  std::max(recent_peak_.bits_per_second, present.bits_per_second)};
  if (!peak_) {
    const double said = lasting_fps_.value_or(stream.fps);
    peak_ = {std::abs(present.fps - said) <= said * fps_jitter ? said : present.fps, present.bits_per_second};
  }
  Rates& peak = peak_.value();
  if (present.fps > peak.fps * (1 + fps_jitter)) peak.fps = present.fps;
  if (present.bits_per_second > peak.bits_per_second * (1 + bit_rate_jitter))
    peak.bits_per_second = present.bits_per_second;

  const Rates least = declared_rates();
  stream.fps = std::max(least.fps, rounded_fps(peak.fps));
  stream.bits_per_second = rounded_bit_rate(std::max(least.bits_per_second, peak.bits_per_second));
  lasting_fps_.reset();
}

}  // namespace ocelli
