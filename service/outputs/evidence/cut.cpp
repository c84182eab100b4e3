#include "service/outputs/evidence/cut.h"

#include <google/protobuf/util/message_differencer.h>

#include <algorithm>
#include <fstream>
#include <ranges>
#include <utility>

namespace ocelli {
namespace {

using namespace std::chrono_literals;
using Piece = Cut::Piece;
using Picture = Cut::Picture;

constexpr std::int64_t shortest_gap_us = 500'000;
constexpr MediaTime longest_step = 1500ms;
constexpr std::int64_t longest_keyframe_interval_us = 600'000'000;  // as capture allows

std::optional<Segment> segment_in(const EvidenceStore& store, const EvidenceFile& file) {
  std::ifstream stream(store.path_of(file), std::ios::binary);
  return read_segment(stream, store.size(file).value_or(0));
}

// As where a camera has left out pictures up to a keyframe, and has not said so.
bool skips(const std::vector<Picture>& before, const Picture& next) {
  if (before.size() < 2 || !next.times.keyframe) return false;
  const MediaTime step = next.times.taken - before.back().times.taken;
  const MediaTime usual = (before.back().times.taken - before.front().times.taken) / (std::ssize(before) - 1);
  return step > std::max(longest_step, 3 * usual);
}

// Each unbroken stream from its first keyframe on. The sources are in the order of their runs and parts.
std::vector<Piece> join(const std::vector<std::unique_ptr<const Cut::Source>>& sources) {
  std::vector<Piece> pieces;
  const Segment* before = nullptr;
  bool broken = true;
  for (const auto& source : sources) {
    const v1::SegmentIndex& index = source->segment.index;
    broken = broken || before->index.run() != index.run() || before->index.part() + 1 != index.part() ||
             before->entry != source->segment.entry;
    before = &source->segment;
    std::uint64_t offset = source->segment.samples_offset;
    for (int i = 0; i < index.bytes_size(); offset += index.bytes(i++)) {
      const Picture picture{
          source.get(),
          offset,
          index.bytes(i),
          {MediaTime(index.stream_us(i)), MediaTime(index.taken_us(i)), index.keyframes(i)}};
      if (broken && !picture.times.keyframe) continue;
      if (std::exchange(broken, false) || skips(pieces.back().pictures, picture)) pieces.emplace_back();
      pieces.back().pictures.push_back(picture);
    }
  }
  return pieces;
}

void start_at(std::vector<Picture>& pictures, std::int64_t time_us) {
  auto start = pictures.begin();
  for (auto each = start; each != pictures.end() && each->times.taken.count() <= time_us; ++each) {
    if (each->times.keyframe) start = each;
  }
  pictures.erase(pictures.begin(), start);
  // In an open group of pictures, those shown before the keyframe refer to the group before it.
  const auto trailing = std::find_if(pictures.begin() + 1, pictures.end(), [&](const Picture& picture) {
    return picture.times.keyframe || picture.times.stream > pictures.front().times.stream;
  });
  pictures.erase(pictures.begin() + 1, trailing);
}

// Where two pieces hold the same time, the later takes over at its last keyframe before the other ends.
std::vector<Piece> splice(std::vector<Piece> pieces, std::int64_t from_us, std::int64_t to_us) {
  std::ranges::stable_sort(pieces, {}, &Piece::start_us);
  std::vector<Piece> chosen;
  std::int64_t reached = from_us;
  for (Piece& piece : pieces) {
    std::vector<Picture>& pictures = piece.pictures;
    while (!pictures.empty() && pictures.back().times.taken.count() > to_us) pictures.pop_back();
    if (pictures.empty() || piece.end_us() < reached + (chosen.empty() ? 0 : shortest_gap_us / 5)) continue;
    start_at(pictures, reached - piece.segment().index.recovery_us());
    reached = piece.end_us();
    while (!chosen.empty()) {
      std::vector<Picture>& before = chosen.back().pictures;
      const auto repeated = [&](const Picture& picture) {
        return picture.times.taken.count() >= piece.start_us();
      };
      before.erase(std::ranges::find_if(before, repeated), before.end());
      if (!before.empty()) break;
      chosen.pop_back();
    }
    chosen.push_back(std::move(piece));
  }
  return chosen;
}

// `unusable` are the times of segments that were left out, with why.
std::vector<Cut::Gap> gaps_of(const std::vector<Piece>& pieces, std::vector<Cut::Gap> unusable,
                              std::int64_t from_us, std::int64_t to_us) {
  std::ranges::sort(unusable, {}, &Cut::Gap::start_us);
  std::vector<Cut::Gap> gaps;
  std::int64_t reached = from_us;
  const auto add = [&](std::int64_t until, const std::string& reason) {
    if (!gaps.empty() && gaps.back().end_us == reached && gaps.back().reason == reason) {
      reached = gaps.back().end_us = std::max(reached, until);
    } else if (until - reached > shortest_gap_us) {
      gaps.push_back({std::exchange(reached, until), until, reason});
    }
  };
  auto left_out = unusable.begin();
  const auto add_until = [&](std::int64_t until) {
    for (; left_out != unusable.end() && left_out->start_us < until; ++left_out) {
      add(left_out->start_us, "no video was kept");
      add(std::min(left_out->end_us, until), left_out->reason);
    }
    add(until, "no video was kept");
  };
  for (const Piece& piece : pieces) {
    add_until(piece.start_us());
    reached = std::max(reached, piece.end_us());
  }
  add_until(to_us);
  return gaps;
}

// When the keyframe of that moment was taken, if an earlier segment has it, and how long a refresh takes.
std::pair<std::int64_t, std::int64_t> needs_at(const EvidenceStore& store, const std::string& camera,
                                               std::int64_t time_us, std::int64_t to_us) {
  constexpr std::int64_t between_segments_us = 2'000'000;
  std::int64_t keyframe_us = time_us;
  std::int64_t recovery_us = 0;
  for (const EvidenceFile& file :
       store.segments(camera, time_us, std::min(to_us, time_us + between_segments_us))) {
    const auto segment = segment_in(store, file);
    if (!segment) continue;
    const v1::SegmentIndex& index = segment->index;
    const bool has_own = std::ranges::any_of(std::views::iota(0, index.bytes_size()), [&](int i) {
      return index.keyframes(i) && index.taken_us(i) <= std::max(time_us, index.taken_us(0));
    });
    if (!has_own) keyframe_us = std::min(keyframe_us, index.keyframe_us());
    recovery_us = std::max(recovery_us, index.recovery_us());
  }
  return {keyframe_us, recovery_us};
}

}  // namespace

bool covers(const Areas& blanked, const Areas& required) {
  return std::all_of(required.begin(), required.end(), [&](const v1::Area& area) {
    return std::any_of(blanked.begin(), blanked.end(), [&](const v1::Area& each) {
      return google::protobuf::util::MessageDifferencer::Equals(each, area);
    });
  });
}

std::int64_t Cut::Piece::end_us() const {
  constexpr std::size_t most_reordered = 16;
  MediaTime end = pictures.back().times.taken;
  for (const Picture& picture : std::span(pictures).last(std::min(most_reordered, pictures.size())))
    end = std::max(end, picture.times.taken);
  return end.count();
}

std::vector<EvidenceFile> segments_for(const EvidenceStore& store, const std::string& camera,
                                       std::int64_t from_us, std::int64_t to_us) {
  const auto [keyframe_us, recovery_us] = needs_at(store, camera, from_us, to_us);
  const std::int64_t start_us =
      recovery_us > 0 ? needs_at(store, camera, from_us - recovery_us, to_us).first : keyframe_us;
  return store.segments(camera, std::max(start_us, from_us - longest_keyframe_interval_us), to_us);
}

std::vector<EvidenceFile> segments_for(const EvidenceStore& store, const v1::EvidenceNote& clip) {
  auto segments = segments_for(store, clip.camera(), clip.start_us(), clip.end_us());
  std::erase_if(segments, [&](const EvidenceFile& file) {
    return file.key.sequence < clip.first_sequence() ||
           (clip.last_sequence() > 0 && file.key.sequence > clip.last_sequence());
  });
  return segments;
}

Cut cut(const EvidenceStore& store, std::span<const EvidenceFile> segments, std::int64_t from_us,
        std::int64_t to_us, const RequiredAreas& required) {
  Cut made;
  std::vector<Cut::Gap> unusable;
  for (const EvidenceFile& file : segments) {
    std::optional<Segment> segment = segment_in(store, file);
    if (!segment) {
      unusable.push_back({file.key.time_us, file.end_us, "its file cannot be read"});
    } else if (!covers(segment->index.blanked(), required(file))) {
      made.withheld = true;
      unusable.push_back({file.key.time_us, file.end_us, "it shows what is now a privacy area"});
    } else {
      made.sources.push_back(std::make_unique<Cut::Source>(Cut::Source{file, std::move(*segment)}));
    }
  }
  std::ranges::sort(made.sources, {}, [](const auto& source) {
    return std::pair(source->segment.index.run(), source->segment.index.part());
  });
  made.pieces = splice(join(made.sources), from_us, to_us);
  made.gaps = gaps_of(made.pieces, std::move(unusable), from_us, to_us);
  return made;
}

}  // namespace ocelli
