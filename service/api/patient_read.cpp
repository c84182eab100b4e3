#include "service/api/patient_read.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <mutex>

#include "vision/settings.h"

namespace ocelli {
namespace {

struct Places {
  std::mutex mutex;
  int taken = 0;
  int for_clips = 0;
};

Places& places() {
  static Places all;
  return all;
}

}  // namespace

bool is_pending(const v1::Event& event, v1::Evidence::Kind kind) {
  return std::ranges::any_of(event.evidence_status(), [&](const v1::EvidenceStatus& status) {
    return status.kind() == kind && status.state() == v1::EvidenceStatus::PENDING;
  });
}

PatientRead::PatientRead(const v1::ReadEvidenceRequest& request, const v1::Event& event)
    : unfinished_clip_(request.kind() == v1::Evidence::CLIP && is_pending(event, v1::Evidence::CLIP)) {
  if (const double wait = request.wait_seconds(); std::isnan(wait) || wait < 0 || wait > longest_wait_seconds)
    throw InvalidSetting("wait_seconds", fmt::format("must be from 0 to {}", longest_wait_seconds));
  const std::lock_guard lock(places().mutex);
  const bool no_clip = unfinished_clip_ && places().for_clips >= most_for_unfinished_clips;
  if (no_clip || places().taken >= most) {
    throw Error(ErrorCode::resource_exhausted,
                fmt::format("{} callers wait for {} already, which is the limit; try again later",
                            no_clip ? most_for_unfinished_clips : most, no_clip ? "clips" : "evidence"));
  }
  ++places().taken;
  places().for_clips += unfinished_clip_ ? 1 : 0;
}

PatientRead::~PatientRead() {
  const std::lock_guard lock(places().mutex);
  --places().taken;
  places().for_clips -= unfinished_clip_ ? 1 : 0;
}

}  // namespace ocelli
