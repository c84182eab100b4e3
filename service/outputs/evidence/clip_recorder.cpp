#include "service/outputs/evidence/clip_recorder.h"

#include <algorithm>
#include <utility>

#include "service/model/convert.h"
#include "service/model/event_kinds.h"

namespace ocelli {
namespace {

using namespace std::chrono_literals;

constexpr auto clip_patience = 4s;     // past its end, for streams that have stalled
constexpr auto search_patience = 20s;  // from its event
constexpr auto held_back = 400ms;      // at most, by the decoder of blanked video
constexpr auto longest_memory = 2min;  // the longest pre-roll, and the keyframe before it
// Blanking turns to the analysed stream when it is so far behind, and back when it has caught up.
constexpr auto most_backlog = 20s;
constexpr auto least_backlog = 2s;

Instant later(Instant instant, Seconds by) {
  return instant + std::chrono::round<Instant::duration>(by);
}

MediaTime since_epoch(auto time) {
  return std::chrono::floor<MediaTime>(time.time_since_epoch());
}

}  // namespace

ClipRecorder::ClipRecorder(EvidenceCatalog& catalog, SegmentWorkers& workers, const EventMoment& first)
    : catalog_(catalog),
      camera_(first.camera),
      footage_(first.footage),
      writer_(std::make_shared<SegmentWriter>(workers, camera_, footage_)),
      recording_(footage_, [this](Chunk chunk) {
        std::vector<EvidenceKey> keys;
        keys.reserve(clips_.size());
        for (const Clip& clip : clips_) keys.push_back(clip.key);
        writer_->write(std::move(chunk), std::move(keys), to_utc_);
      }) {}

v1::EvidenceNote ClipRecorder::note_of(const Clip& clip) const {
  v1::EvidenceNote note;
  note.set_camera(camera_);
  note.set_first_sequence(first_sequence_);
  note.set_start_us((since_epoch(clip.start) + to_utc_).count());
  note.set_end_us((since_epoch(clip.end) + to_utc_).count());
  return note;
}

void ClipRecorder::begin(const v1::Event& event, const EventMoment& moment,
                         std::weak_ptr<const void> search) {
  const Instant happened = moment.report.arrival;
  const MediaTime to_utc = since_epoch(moment.report.time) - since_epoch(happened);
  // What was recorded before is no use to this clip if it is dated by another clock, or may be gone.
  const bool stale = std::chrono::abs(to_utc - to_utc_) > 50ms || deletions_ != catalog_.deletions() ||
                     !writer_->failure_since(began_).empty();
  if (clips_.empty() && (stale || first_sequence_ == 0)) {
    recording_.start_over();
    to_utc_ = to_utc;
    deletions_ = catalog_.deletions();
    began_ = Instant::clock::now();
    first_sequence_ = evidence_key(event).sequence;
  }
  const EvidencePolicy& policy = moment.policy;
  const bool lasts = end_of(event.type()).has_value();
  clips_.push_back({.key = evidence_key(event),
                    .event = event,
                    .post_roll = policy.post_roll,
                    .start = later(happened, -policy.pre_roll),
                    .end = later(happened, policy.post_roll + (lasts ? policy.max_event : Seconds{})),
                    .open = lasts,
                    .hold = moment.hold,
                    .search = std::move(search),
                    .search_deadline = happened + search_patience});
  const Clip& clip = clips_.back();
  catalog_.await_clip(clip.key, note_of(clip));
  writer_->then(
      [&catalog = catalog_, key = clip.key, note = note_of(clip)] { catalog.open_clip(key, note); });
}

void ClipRecorder::end(const v1::Event& event) {
  const Seconds ago = std::clamp<Seconds>(UtcTime::clock::now() - to_time(event.time()), 0s, 1min);
  for (Clip& clip : clips_) {
    const auto& visit = clip.event.visit();
    if (!clip.open || clip.key.sequence > evidence_key(event).sequence ||
        end_of(clip.event.type()) != event.type() || visit.zone() != event.visit().zone() ||
        visit.track().id() != event.visit().track().id()) {
      continue;
    }
    const Instant end = later(Instant::clock::now(), clip.post_roll - ago);
    if (end > clip.end) continue;
    clip.end = std::max(end, clip.start);
    clip.open = false;
  }
}

void ClipRecorder::record(Instant now) {
  resting_ = false;
  const bool blanked = !footage_->privacy().empty();
  spares_main_ = blanked && writer_->backlog(now) > (spares_main_ ? least_backlog : most_backlog);
  recording_.advance(std::ranges::min_element(clips_, {}, &Clip::start)->start,
                     std::ranges::max_element(clips_, {}, &Clip::end)->end + (blanked ? held_back : 0ms), now,
                     spares_main_);
  for (Clip& clip : clips_) clip.hold = nullptr;
}

void ClipRecorder::advance(Instant now) {
  const auto in_doubt = [&](const Clip& clip) {
    return !clip.search.expired() && now < clip.search_deadline;
  };
  if (clips_.empty() || (resting_ && in_doubt(clips_.front()))) return;
  if (footage_->closed()) return stop("the camera was removed or moved while it was being recorded");
  record(now);
  const Instant covered = recording_.covered() - (footage_->privacy().empty() ? 0ms : held_back);
  const Instant overdue = later(now, -std::max(footage_->alignment().lag, Seconds{})) - clip_patience;
  const auto over = [&](const Clip& clip) {
    return (clip.end <= std::max(covered, overdue) && !in_doubt(clip)) || catalog_.store().barred(clip.key);
  };
  if (std::ranges::none_of(clips_, over)) return;
  resting_ = std::ranges::all_of(clips_, over);
  resting_ ? recording_.rest() : recording_.flush();
  clips_.remove_if([&](const Clip& clip) {
    if (!over(clip)) return false;
    close(clip, clip.open ? "the event went on for longer than evidence.max_event_seconds" : "");
    return true;
  });
  idle_since_ = now;
}

void ClipRecorder::stop(const std::string& reason) {
  if (clips_.empty()) return;
  const Instant now = Instant::clock::now();
  record(now);
  recording_.rest();
  for (Clip& clip : std::exchange(clips_, {})) {
    const bool early = clip.end > now;
    clip.end = std::min(clip.end, now);
    close(clip, early ? reason : "");
  }
}

void ClipRecorder::close(const Clip& clip, const std::string& remark) {
  v1::EvidenceNote note = note_of(clip);
  note.set_remark(remark);
  if (remark.empty() && footage_->main_problem() == "" && footage_->alignment().doubted)
    note.set_remark("what moved was not found in the main stream, so the video may be early or late");
  const std::string replacement =
      recording_.replaced_until() >= clip.start ? recording_.replacement_reason() : "";
  writer_->then([&catalog = catalog_, writer = writer_.get(), footage = footage_, key = clip.key,
                 since = clip.start, note, replacement] {
    Areas areas;
    for (const Polygon& area : footage->privacy()) *areas.Add() = to_message(area);
    catalog.close_clip(key, note, areas, writer->failure_since(since), replacement);
  });
}

bool ClipRecorder::spent(Instant now) const {
  return clips_.empty() && (now - idle_since_ > longest_memory || footage_->closed());
}

}  // namespace ocelli
