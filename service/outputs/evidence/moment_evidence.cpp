#include "service/outputs/evidence/moment_evidence.h"

#include <absl/time/time.h>
#include <fmt/core.h>

#include <algorithm>

#include "service/model/convert.h"
#include "service/model/event_kinds.h"
#include "service/model/names.h"

namespace ocelli {
namespace {

using namespace std::chrono_literals;

// By the limits of a camera's settings.
constexpr auto longest_roll = 60s;
constexpr auto longest_clip = 25h;
constexpr int most_lasting = 16;
constexpr int events_per_read = 500;
// The record is in whole seconds, and an event may be raised a little after what caused it.
constexpr auto picture_slack = 1s;
constexpr auto video_margin = 2s;

bool lasts(int type) {
  return end_of(static_cast<v1::Event::Type>(type)).has_value();
}

std::string address_time(UtcTime time) {
  return absl::FormatTime("%Y-%m-%dT%H:%M:%SZ", absl::FromChrono(time), absl::UTCTimeZone());
}

}  // namespace

MomentEvidence::MomentEvidence(EventLog& log, const EvidenceCatalog& catalog, const std::string& camera,
                               std::vector<PastPrivacy> privacy, UtcTime from, UtcTime to,
                               const std::function<void()>& pause)
    : log_(log),
      catalog_(catalog),
      camera_(camera),
      privacy_(std::move(privacy)),
      unread_{.cameras = {camera},
              .types = types_with_evidence(),
              .start = from - longest_roll,
              .end = to + longest_roll,
              .limit = events_per_read,
              .pause = pause} {
  EventQuery earlier = unread_;
  std::erase_if(earlier.types, std::not_fn(lasts));
  earlier.end = unread_.start;
  earlier.start = from - longest_clip;
  earlier.newest_first = true;
  earlier.limit = most_lasting;
  for (v1::Event& event : log.read(earlier).events) {
    const UtcTime time = to_time(event.time());
    if (awaits(event, v1::Evidence::CLIP)) lasting_.push_front({std::move(event), time});
  }
}

void MomentEvidence::advance(UtcTime start, UtcTime end) {
  for (UtcTime reached = near_.empty() ? UtcTime::min() : near_.back().time;;) {
    for (; !near_.empty() && near_.front().time < start - longest_roll; near_.pop_front()) {
      const v1::Event& event = near_.front().event;
      if (awaits(event, v1::Evidence::CLIP) && lasts(event.type()))
        lasting_.push_back(std::move(near_.front()));
      if (std::ssize(lasting_) > most_lasting) lasting_.pop_front();
    }
    if (read_all_ || reached > end + longest_roll) return;
    EventPage page = log_.read(unread_);
    read_all_ = std::ssize(page.events) < unread_.limit;
    unread_.after = page.reached;
    for (v1::Event& event : page.events) {
      reached = to_time(event.time());
      if (!event.evidence_status().empty()) near_.push_back({std::move(event), reached});
    }
  }
}

bool MomentEvidence::shows(Candidate& candidate, UtcTime start, UtcTime end) const {
  v1::Event& event = candidate.event;
  if (!std::exchange(candidate.described, true)) {
    unread_.pause();
    catalog_.describe(event, [&] { return areas_for(privacy_, event_sequence(event.id())); });
  }
  const bool within = start - picture_slack <= candidate.time && candidate.time < end + picture_slack;
  return std::ranges::any_of(event.evidence_status(), [&](const v1::EvidenceStatus& status) {
    if (status.state() == v1::EvidenceStatus::LOST) return false;
    if (status.has_end_time())
      return to_time(status.start_time()) < end && start < to_time(status.end_time());
    const bool recording =
        status.kind() == v1::Evidence::CLIP && status.state() == v1::EvidenceStatus::PENDING;
    return within || (recording && candidate.time < end);
  });
}

std::string MomentEvidence::video_path(UtcTime start, UtcTime end) const {
  const auto segments = catalog_.store().segments(camera_, to_us(start), to_us(end));
  if (segments.empty()) return "";
  // If any segment has the privacy areas blanked, the latest has.
  const auto required = [&](const EvidenceFile& file) { return areas_for(privacy_, file.key.sequence); };
  if (!required(segments.back()).empty() &&
      cut(catalog_.store(), {&segments.back(), 1}, to_us(start), to_us(end), required).withheld) {
    return "";
  }
  return fmt::format("/evidence/cameras/{}/video?from={}&to={}", camera_, address_time(start - video_margin),
                     address_time(end + video_margin));
}

void MomentEvidence::add_to(v1::Moment& moment) {
  const UtcTime start = to_time(moment.start_time());
  const UtcTime end = to_time(moment.end_time());
  const UtcTime peak = to_time(moment.peak_time()) + 500ms;
  advance(start, end);
  std::vector<Candidate*> candidates;
  for (auto* list : {&lasting_, &near_}) {
    for (Candidate& candidate : *list) {
      if (candidate.time <= end + longest_roll) candidates.push_back(&candidate);
    }
  }
  std::ranges::stable_sort(candidates, {},
                           [&](const Candidate* each) { return std::chrono::abs(each->time - peak); });
  for (Candidate* candidate : candidates) {
    if (moment.events_size() < most_events && shows(*candidate, start, end))
      *moment.add_events() = candidate->event;
  }
  moment.set_video_path(video_path(start, end));
}

}  // namespace ocelli
