#include "service/fleet/worker/status_damper.h"

#include <algorithm>
#include <cmath>

#include "service/node/known_stream.h"

namespace ocelli::fleet {
namespace {

constexpr double material_fps = 0.1;
constexpr double material_bit_rate = 0.5;

bool trying(v1::Camera::State state) {
  return state == v1::Camera::CONNECTING || state == v1::Camera::OFFLINE ||
         state == v1::Camera::AUTH_FAILED || state == v1::Camera::STALLED;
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
  if (seen.observed_generation != stored.observed_generation) return seen;
  if (seen.state == v1::Camera::CONNECTING && trying(stored.state)) return std::nullopt;
  if (seen.state == stored.state && gist(seen.reason, seen.state) == gist(stored.reason, seen.state))
    seen.reason = stored.reason;
  // Half of the burst is kept for changes of state.
  const double needed = seen.state != stored.state ? 1 : burst / 2;
  return seen != stored && allowance(now) >= needed ? std::optional(seen) : std::nullopt;
}

}  // namespace ocelli::fleet
