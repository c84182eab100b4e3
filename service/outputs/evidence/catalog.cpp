#include "service/outputs/evidence/catalog.h"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <array>

#include "service/model/convert.h"
#include "service/model/names.h"
#include "service/model/text.h"

namespace ocelli {
namespace {

using Format = EvidenceFormat;
using Status = v1::EvidenceStatus;

constexpr std::chrono::minutes warning_interval(1);
constexpr std::size_t most_unwritten_notes = 10'000;
constexpr std::int64_t second_us = 1'000'000;

Format loss_format(v1::Evidence::Kind kind) {
  return kind == v1::Evidence::PICTURE ? Format::no_picture_note : Format::no_clip_note;
}

Status status_of(Status::State state, const std::string& reason = "") {
  Status status;
  status.set_state(state);
  status.set_reason(reason);
  return status;
}

void add_remark(v1::EvidenceNote& note, const std::string& remark) {
  note.set_remark(note.remark() + (note.remark().empty() ? "" : "; ") + printable(remark));
}

}  // namespace

Status withheld_clip() {
  Status status = status_of(Status::WITHHELD, "it shows a privacy area that was drawn after it was recorded");
  status.set_kind(v1::Evidence::CLIP);
  return status;
}

bool awaits(const v1::Event& event, v1::Evidence::Kind kind) {
  return std::ranges::count(event.evidence_status(), kind, &Status::kind) > 0;
}

EvidenceCatalog::EvidenceCatalog(const EvidenceOptions& options, std::int64_t newest)
    : store_(options, newest), reached_(newest) {
  for (const EvidenceKey key : store_.left_open()) {
    auto open = note(key, Format::open_note);
    if (!open || note(key, Format::clip_note) || note(key, Format::no_clip_note)) {
      drop({key, Format::open_note});
      continue;
    }
    // It ends where the recording broke off. What a later run has recorded is none of it.
    std::int64_t end_us = key.time_us;
    for (const EvidenceFile& segment : store_.segments(open->camera(), key.time_us, open->end_us())) {
      if (segment.key.time_us > end_us + 60 * second_us) break;
      end_us = std::max(end_us, segment.end_us);
    }
    const std::string stopped = "the service stopped while it was being recorded";
    if (end_us < open->end_us()) add_remark(*open, stopped);
    open->set_end_us(std::min(end_us, open->end_us()));
    close_clip(key, std::move(*open), {}, stopped);
  }
}

void EvidenceCatalog::await(EvidenceKey key, Kind kind) {
  const std::lock_guard lock(mutex_);
  awaited_.emplace(key, kind);
}

void EvidenceCatalog::await_clip(EvidenceKey key, const v1::EvidenceNote& note) {
  const std::lock_guard lock(mutex_);
  awaited_.emplace(key, v1::Evidence::CLIP);
  unwritten_[{key, Format::open_note}] = note;
}

void EvidenceCatalog::settle(EvidenceKey key, Kind kind) {
  const std::lock_guard lock(mutex_);
  awaited_.erase({key, kind});
}

bool EvidenceCatalog::pending(EvidenceKey key, Kind kind) const {
  const bool unreached = key.sequence > reached_;  // first, as the recorder awaits before it reaches
  const std::lock_guard lock(mutex_);
  return unreached || awaited_.contains({key, kind});
}

void EvidenceCatalog::write_note(const EvidenceFile& file, const v1::EvidenceNote& note,
                                 std::span<const EvidenceKey> owners) try {
  store_.put(file, {note.SerializeAsString()}, owners);
} catch (const Error&) {
  const std::lock_guard lock(mutex_);
  unwritten_[file] = note;
  if (unwritten_.size() > most_unwritten_notes) unwritten_.erase(unwritten_.begin());
}

void EvidenceCatalog::drop(const EvidenceFile& file) try {
  std::unique_lock lock(mutex_);
  unwritten_.erase(file);
  lock.unlock();
  store_.erase(file);
} catch (const Error&) {
  return;  // the next start drops it
}

std::optional<v1::EvidenceNote> EvidenceCatalog::note(EvidenceKey key, Format format) const {
  v1::EvidenceNote note;
  if (const auto bytes = store_.read({key, format}); bytes && note.ParseFromString(*bytes)) return note;
  const std::lock_guard lock(mutex_);
  const auto found = unwritten_.find({key, format});
  return found == unwritten_.end() ? std::nullopt : std::optional(found->second);
}

void EvidenceCatalog::open_clip(EvidenceKey key, const v1::EvidenceNote& note) {
  write_note({key, Format::open_note}, note, {&key, 1});
}

void EvidenceCatalog::keep_picture(EvidenceKey key, const std::string& jpeg, const v1::EvidenceNote& note,
                                   bool fell_back) try {
  if (note.stream() == v1::Camera::MAIN || !note.remark().empty())
    store_.put({key, Format::picture_note}, {note.SerializeAsString()}, {&key, 1});
  store_.put({key, Format::jpeg}, {jpeg}, {&key, 1});  // last, as it is not to be served without its note
  settle(key, v1::Evidence::PICTURE);
  const std::lock_guard lock(mutex_);
  totals_.fallbacks += fell_back ? 1 : 0;
} catch (const Error& error) {
  lose(key, v1::Evidence::PICTURE, error.what());
}

void EvidenceCatalog::close_clip(EvidenceKey key, v1::EvidenceNote note, const Areas& areas,
                                 const std::string& shortfall, const std::string& replacement) {
  if (store_.barred(key)) {
    drop({key, Format::open_note});
    return settle(key, v1::Evidence::CLIP);
  }
  const auto segments = segments_for(store_, note);
  Cut made = cut(store_, segments, note.start_us(), note.end_us(), [&](const auto&) { return areas; });
  // It is kept all the same, and is served if the areas go.
  if (made.pieces.empty())
    made = cut(store_, segments, note.start_us(), note.end_us(), [](const auto&) { return Areas(); });
  if (made.pieces.empty()) {
    lose(key, v1::Evidence::CLIP,
         shortfall.empty() ? "the camera's packets of that time are not at hand" : shortfall);
    return drop({key, Format::open_note});
  }

  *note.mutable_blanked() = made.pieces.back().pictures.back().source->segment.index.blanked();
  for (const EvidenceFile& file : segments)
    note.set_last_sequence(std::max(note.last_sequence(), file.key.sequence));
  note.set_first_keyframe_us(made.pieces.front().start_us());
  for (const Cut::Picture& picture : made.pieces.back().pictures) {
    if (picture.times.keyframe) note.set_last_keyframe_us(picture.times.taken.count());
  }
  const bool all_main = std::ranges::all_of(made.pieces, [](const Cut::Piece& piece) {
    return piece.segment().index.stream() == v1::Camera::MAIN;
  });
  note.set_stream(all_main ? v1::Camera::MAIN : v1::Camera::ANALYZED);
  const bool fell_back = !all_main && !replacement.empty();
  if (fell_back) add_remark(note, replacement);
  std::int64_t missing_us = 0;
  for (const Cut::Gap& gap : made.gaps) missing_us += gap.end_us - gap.start_us;
  if (missing_us > 0) {
    const std::string why = made.withheld ? "it was recorded before a privacy area was drawn" : shortfall;
    add_remark(note, fmt::format("{:.1f} s are missing{}{}", Seconds(MediaTime(missing_us)).count(),
                                 why.empty() ? "" : ", as ", why));
  }
  write_note({key, Format::clip_note}, note, {&key, 1});
  // If the disk has refused the new note, the old one lets the next start close the clip.
  if (store_.size({key, Format::clip_note})) drop({key, Format::open_note});
  settle(key, v1::Evidence::CLIP);
  const std::lock_guard lock(mutex_);
  totals_.fallbacks += fell_back ? 1 : 0;
}

void EvidenceCatalog::lose(EvidenceKey key, Kind kind, const std::string& reason) {
  v1::EvidenceNote note;
  note.set_lost(printable(reason));
  count_loss("evidence of event " + event_id(key.sequence), reason);
  write_note({key, loss_format(kind)}, note, {&key, 1});
  settle(key, kind);
}

void EvidenceCatalog::count_loss(const std::string& what, const std::string& reason) {
  const Instant now = Instant::clock::now();
  const std::lock_guard lock(mutex_);
  ++totals_.lost;
  if (warned_ && now - *warned_ < warning_interval) return;
  warned_ = now;
  spdlog::warn("{} was not kept: {} ({} lost since the start)", what, printable(reason), totals_.lost);
}

void EvidenceCatalog::erase(const v1::Event& event) {
  const EvidenceKey key = evidence_key(event);
  ++deletions_;
  std::vector<Kind> deleted;
  for (const Kind kind : {v1::Evidence::PICTURE, v1::Evidence::CLIP}) {
    const auto before = status(key, kind, awaits(event, kind), [] { return Areas(); });
    if (!before || before->state() == Status::LOST) continue;
    if (before->state() == Status::PENDING) store_.bar(key);
    if (awaits(event, kind)) deleted.push_back(kind);
  }
  for (const Format format : {Format::jpeg, Format::mp4, Format::quicktime, Format::picture_note,
                              Format::open_note, Format::clip_note}) {
    store_.erase({key, format});
    drop({key, format});
  }
  v1::EvidenceNote note;
  note.set_lost("an admin deleted it");
  for (const Kind kind : deleted) write_note({key, loss_format(kind)}, note, {});
}

std::optional<Status> EvidenceCatalog::kept_clip(EvidenceKey key, const std::function<Areas()>& areas) const {
  if (store_.size({key, Format::mp4}) || store_.size({key, Format::quicktime})) {
    Status whole = status_of(Status::READY);
    whole.set_stream(v1::Camera::ANALYZED);
    return areas().empty() ? whole : withheld_clip();
  }
  auto clip = note(key, Format::clip_note);
  if (!clip) return std::nullopt;
  const auto has = [&](std::int64_t time_us) {
    return !store_.segments(clip->camera(), time_us, time_us).empty();
  };
  if (!has(clip->last_keyframe_us()))
    return status_of(Status::LOST, "its video was removed to keep within the quota");
  if (!covers(clip->blanked(), areas())) return withheld_clip();
  if (!has(clip->first_keyframe_us())) add_remark(*clip, "its start has been removed");
  Status status = status_of(Status::READY, clip->remark());
  status.set_stream(clip->stream());
  *status.mutable_blanked() = clip->blanked();
  *status.mutable_start_time() = to_message(from_us(clip->start_us()));
  *status.mutable_end_time() = to_message(from_us(clip->end_us()));
  return status;
}

// Empty if the event never had any of that kind.
std::optional<Status> EvidenceCatalog::status(EvidenceKey key, Kind kind, bool awaited,
                                              const std::function<Areas()>& areas) const {
  const bool on_its_way = awaited && pending(key, kind);  // first, as files are stored before a wait ends
  if (const auto loss = note(key, loss_format(kind))) return status_of(Status::LOST, loss->lost());
  if (on_its_way) return status_of(Status::PENDING);
  if (kind == v1::Evidence::CLIP) {
    if (auto clip = kept_clip(key, areas)) return clip;
  } else if (store_.size({key, Format::jpeg})) {
    const auto picture = note(key, Format::picture_note);
    if (picture && picture->other_view() && !areas().empty())
      return status_of(Status::WITHHELD,
                       "it seems to show another view, on which privacy areas cannot be placed");
    Status status = status_of(Status::READY, picture ? picture->remark() : "");
    status.set_stream(picture ? picture->stream() : v1::Camera::ANALYZED);
    return status;
  }
  if (!awaited) return std::nullopt;
  return status_of(
      Status::LOST,
      store_.reaches_before(key)
          ? "the service stopped before it was stored"
          : "it was removed to keep within the quota, or the service stopped before it was stored");
}

void EvidenceCatalog::describe(v1::Event& event, const std::function<Areas()>& areas) const {
  const EvidenceKey key = evidence_key(event);
  google::protobuf::RepeatedPtrField<Status> statuses;
  for (const auto& [kind, word] :
       {std::pair(v1::Evidence::PICTURE, "picture"), {v1::Evidence::CLIP, "clip"}}) {
    std::optional<Status> now = status(key, kind, awaits(event, kind), areas);
    if (!now) continue;
    now->set_kind(kind);
    if (now->state() == Status::WITHHELD && kind == v1::Evidence::CLIP) event.set_clip_withheld(true);
    if (now->state() == Status::READY) {
      event.add_evidence(kind);
      now->set_path(fmt::format("/evidence/{}/{}", event.id(), word));
    }
    statuses.Add(std::move(*now));
  }
  event.mutable_evidence_status()->Swap(&statuses);
}

EvidenceTotals EvidenceCatalog::totals() const {
  const std::uintmax_t bytes = store_.bytes();
  const std::lock_guard lock(mutex_);
  EvidenceTotals totals = totals_;
  totals.bytes = bytes;
  return totals;
}

}  // namespace ocelli
