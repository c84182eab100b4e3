#include "service/outputs/evidence/deletion.h"

#include <algorithm>
#include <set>

#include "service/model/event_kinds.h"
#include "service/store/event_log.h"

namespace ocelli {
namespace {

using namespace std::chrono_literals;

// How far a clip can reach from its event, by the limits of its settings and with its keyframe.
constexpr auto reach_before = 12min;
constexpr auto reach_after = 25h;
constexpr std::int64_t end_of_time_us = std::int64_t{1} << 52;

using Times = std::vector<std::pair<std::int64_t, std::int64_t>>;

void for_each_event(EventLog& log, EventQuery query, const std::function<void(const v1::Event&)>& visit) {
  query.limit = 1000;
  query.before = std::min(query.before, log.newest() + 1);
  while (query.after + 1 < query.before) {
    const auto page = log.read(query);
    for (const v1::Event& event : page.events) visit(event);
    query.after = page.reached;
  }
}

std::optional<v1::EvidenceNote> clip_of(const EvidenceCatalog& catalog, EvidenceKey key) {
  auto open = catalog.note(key, EvidenceFormat::open_note);  // first, as the other replaces it
  auto closed = catalog.note(key, EvidenceFormat::clip_note);
  return closed ? std::move(closed) : std::move(open);
}

// The camera's segments of those times, but for any that the clip of an event that is not `deleted` is cut
// from.
std::set<EvidenceFile> unshared(EventLog& log, const EvidenceCatalog& catalog, const std::string& camera,
                                const Times& times, const std::set<std::int64_t>& deleted) {
  // A recording starts at a keyframe before its clip, and ends with a segment that reaches past it.
  constexpr std::int64_t overhang_us = 4'000'000;
  const EvidenceStore& store = catalog.store();
  std::set<EvidenceFile> segments;
  for (const auto& [start_us, end_us] : times) {
    for (const EvidenceFile& file : segments_for(store, camera, start_us - overhang_us, end_us + overhang_us))
      segments.insert(file);
  }
  if (segments.empty()) return segments;
  const auto [first, last] =
      std::ranges::minmax(segments, {}, [](const EvidenceFile& file) { return file.key.time_us; });
  const EventQuery neighbours{.cameras = {camera},
                              .types = types_with_evidence(),
                              .start = from_us(first.key.time_us) - reach_after,
                              .end = from_us(last.end_us) + reach_before};
  for_each_event(log, neighbours, [&, earliest_us = first.key.time_us](const v1::Event& event) {
    const EvidenceKey key = evidence_key(event);
    const auto clip = deleted.contains(key.sequence) ? std::nullopt : clip_of(catalog, key);
    if (!clip || clip->end_us() < earliest_us) return;
    for (const EvidenceFile& file : segments_for(store, *clip)) segments.erase(file);
  });
  return segments;
}

}  // namespace

v1::DeleteEvidenceResponse delete_evidence(EventLog& log, EvidenceCatalog& catalog, EventQuery query,
                                           bool period, bool validate_only) {
  EvidenceStore& store = catalog.store();
  const std::string camera = query.cameras.at(0);
  v1::DeleteEvidenceResponse response;
  const auto count = [&](int files, std::uintmax_t bytes) {
    response.set_deleted_files(response.deleted_files() + files);
    response.set_deleted_bytes(response.deleted_bytes() + static_cast<std::int64_t>(bytes));
  };

  std::set<std::int64_t> deleted;
  Times times;
  if (period)
    times.emplace_back(query.start ? to_us(*query.start) : 0, query.end ? to_us(*query.end) : end_of_time_us);
  query.types = types_with_evidence();
  for_each_event(log, query, [&](const v1::Event& event) {
    const EvidenceKey key = evidence_key(event);
    for (const auto format : {EvidenceFormat::jpeg, EvidenceFormat::mp4, EvidenceFormat::quicktime}) {
      if (const auto bytes = store.size({key, format})) count(1, *bytes);
    }
    if (const auto clip = clip_of(catalog, key)) {
      count(store.size({key, EvidenceFormat::clip_note}) ? 1 : 0, 0);
      deleted.insert(key.sequence);
      times.emplace_back(clip->start_us(), clip->end_us());
    }
    if (!validate_only) catalog.erase(event);
  });

  for (const EvidenceFile& file : unshared(log, catalog, camera, times, deleted)) {
    count(0, store.size(file).value_or(0));
    if (!validate_only) store.erase(file);
  }
  return response;
}

}  // namespace ocelli
