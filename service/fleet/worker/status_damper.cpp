#include "service/fleet/worker/status_damper.h"

#include <algorithm>
#include <cmath>

#include "service/node/known_stream.h"

namespace ocelli::fleet {
namespace {

constexpr double material_fps = 0.1;
constexpr double material_bit_rate = 0.5;

// `Stream` is a camera, or its main stream.
template <typename Stream>
bool retries(typename Stream::State stored, typename Stream::State seen) {
  return seen == Stream::CONNECTING && (stored == Stream::CONNECTING || stored == Stream::OFFLINE ||
                                        stored == Stream::AUTH_FAILED || stored == Stream::STALLED);
}

// The room that a parked camera lacks drifts by the second. Other figures, such as status codes, are news.
std::string gist(std::string reason, v1::Camera::State state) {
  if (state == v1::Camera::PARKED)
    std::erase_if(reason, [](char c) { return c == '.' || (c >= '0' && c <= '9'); });
  return reason;
}

bool alike(const std::string& stored, const std::string& seen) {
  const auto a = KnownStream::of("", stored).profile;
  const auto b = KnownStream::of("", seen).profile;
  if (!a || !b) return stored == seen;
  const auto near = [](double was, double now, double share) { return std::abs(now - was) <= share * was; };
  StreamInfo but_for_rates = *b;
  but_for_rates.fps = a->fps;
  but_for_rates.bits_per_second = a->bits_per_second;
  return a == but_for_rates && near(a->fps, b->fps, material_fps) &&
         near(static_cast<double>(a->bits_per_second), static_cast<double>(b->bits_per_second),
              material_bit_rate);
}

}  // namespace

double StatusDamper::allowance(Instant now) const {
  return std::min(burst, left_ + (now - last_) / refill);
}

void StatusDamper::written(Instant now) {
  left_ = std::max(0.0, allowance(now) - 1);
  last_ = now;
}

std::optional<CameraStanding> StatusDamper::due(const CameraStanding& stored, CameraStanding seen,
                                                Instant now) const {
  if (alike(stored.learned_profile, seen.learned_profile)) seen.learned_profile = stored.learned_profile;
  if (alike(stored.learned_main_profile, seen.learned_main_profile))
    seen.learned_main_profile = stored.learned_main_profile;
  if (seen.observed_generation != stored.observed_generation) return seen;
  if (retries<v1::Camera>(stored.state, seen.state)) return std::nullopt;
  if (retries<v1::MainStream>(stored.main_state, seen.main_state)) {
    seen.main_state = stored.main_state;
    seen.main_reason = stored.main_reason;
  }
  if (seen.state == stored.state && gist(seen.reason, seen.state) == gist(stored.reason, seen.state))
    seen.reason = stored.reason;
  // Half of the burst is kept for changes of state.
  const double needed = seen.state != stored.state ? 1 : burst / 2;
  return seen != stored && allowance(now) >= needed ? std::optional(seen) : std::nullopt;
}

}  // namespace ocelli::fleet
